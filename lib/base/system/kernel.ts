// The kernel's constants, named as in the manual pages. They are the same on x64 and arm64 unless they test `IS_ARM`.

const IS_ARM = process.arch === "arm64";

// errno(3)
export const EPERM = 1;
export const ENOENT = 2;
export const ESRCH = 3;
export const EINTR = 4;
export const ENXIO = 6;
export const E2BIG = 7;
export const ENOEXEC = 8;
export const EBADF = 9;
export const EAGAIN = 11;
export const EACCES = 13;
export const EFAULT = 14;
export const EBUSY = 16;
export const EEXIST = 17;
export const EXDEV = 18;
export const ENOTDIR = 20;
export const EISDIR = 21;
export const EINVAL = 22;
export const EMFILE = 24;
export const EFBIG = 27;
export const ERANGE = 34;
export const ENAMETOOLONG = 36;
export const ENOSYS = 38;
export const ENOTEMPTY = 39;
export const ELOOP = 40;
export const EPROTOTYPE = 91;
export const EOPNOTSUPP = 95;
export const EADDRINUSE = 98;
export const ENETUNREACH = 101;
export const EISCONN = 106;
export const ECONNREFUSED = 111;
export const EALREADY = 114;
export const EINPROGRESS = 115;
/** Kernel-internal codes that restart a call. `ERESTARTSYS` becomes `EINTR` if a handler lacks `SA_RESTART`. */
export const ERESTARTSYS = 512;
export const ERESTARTNOINTR = 513;

// open(2), openat2(2)
export const PATH_MAX = 4096;
export const O_RDONLY = 0;
export const O_WRONLY = 0o1;
export const O_RDWR = 0o2;
export const O_ACCMODE = 0o3;
export const O_CREAT = 0o100;
export const O_EXCL = 0o200;
export const O_NOCTTY = 0o400;
export const O_TRUNC = 0o1000;
export const O_APPEND = 0o2000;
export const O_NONBLOCK = 0o4000;
export const O_ASYNC = 0o20000;
export const O_DIRECTORY = IS_ARM ? 0o40000 : 0o200000;
export const O_NOFOLLOW = IS_ARM ? 0o100000 : 0o400000;
export const O_DIRECT = IS_ARM ? 0o200000 : 0o40000;
export const O_NOATIME = 0o1000000;
export const O_SYNC = 0o4010000;
export const O_CLOEXEC = 0o2000000;
export const O_PATH = 0o10000000;
/** The bit that `O_TMPFILE` adds to `O_DIRECTORY`. */
export const O_TMPFILE_BIT = 0o20000000;
export const AT_FDCWD = -100;
export const AT_SYMLINK_NOFOLLOW = 0x100;
export const AT_REMOVEDIR = 0x200;
export const AT_EACCESS = 0x200;
export const AT_SYMLINK_FOLLOW = 0x400;
export const AT_EMPTY_PATH = 0x1000;
export const RESOLVE_NO_SYMLINKS = 4;
export const RENAME_NOREPLACE = 1;
export const RENAME_EXCHANGE = 2;
export const X_OK = 1;
export const W_OK = 2;
export const R_OK = 4;

// inode(7), statx(2), getdents(2)
export const S_IFMT = 0o170000;
export const S_IFDIR = 0o040000;
export const S_IFREG = 0o100000;
export const S_IFLNK = 0o120000;
export const S_IFIFO = 0o010000;
export const S_IFCHR = 0o020000;
export const S_IFBLK = 0o060000;
export const S_IFSOCK = 0o140000;
export const S_ISUID = 0o4000;
export const S_ISGID = 0o2000;
export const S_ISVTX = 0o1000;
export const S_IRUSR = 0o400;
export const S_IROTH = 0o4;
export const S_IRWXG = 0o70;
export const S_IWGRP = 0o20;
export const S_IRWXO = 0o7;
export const S_IWOTH = 0o2;
export const STATX_BASIC_STATS = 0x7ff;
export const STATX_BTIME = 0x800;
export const DT_UNKNOWN = 0;
export const DT_DIR = 4;
export const DT_REG = 8;
export const DT_LNK = 10;
export const SIZEOF_STAT = IS_ARM ? 128 : 144;
export const SIZEOF_STATX = 256;

// fcntl(2), flock(2), ioctl(2)
export const F_SETFD = 2;
export const F_SETFL = 4;
export const F_SETOWN = 8;
export const F_SETSIG = 10;
export const F_SETOWN_EX = 15;
export const F_SETLEASE = 1024;
export const F_SETDELEG = 1040;
export const F_ADD_SEALS = 1033;
/** No further seal, no shrinking, no growing and no writing. */
export const F_SEAL_ALL = 0xf;
export const MFD_CLOEXEC = 1;
export const MFD_ALLOW_SEALING = 2;
export const FD_CLOEXEC = 1;
export const LOCK_EX = 2;
export const LOCK_NB = 4;
export const TIOCSTI = 0x5412;
export const TIOCLINUX = 0x541c;
export const FIOSETOWN = 0x8901;
export const SIOCSPGRP = 0x8902;
/** Masks the family byte of an ioctl number. The families below are ext4, inode versions, XFS, Btrfs and F2FS. */
export const IOCTL_FAMILY_MASK = 0xff00;
export const FILE_SYSTEM_IOCTL_FAMILIES: readonly number[] = [0x6600, 0x7600, 0x5800, 0x9400, 0xf500];
export const FS_IOC_GETFLAGS = 0x80086601;
export const FS_IOC_FIEMAP = 0xc020660b;
export const FS_IOC_FSGETXATTR = 0x801c581f;
export const FICLONE = 0x40049409;
export const FICLONERANGE = 0x4020940d;

// socket(2)
export const AF_UNIX = 1;
export const AF_INET = 2;
export const AF_INET6 = 10;
export const AF_NETLINK = 16;
export const SOCK_STREAM = 1;
export const SOCK_DGRAM = 2;
export const SOCK_SEQPACKET = 5;
export const SOCK_TYPE_MASK = 0xf;
export const NETLINK_ROUTE = 0;
export const SOL_SOCKET = 1;
export const SO_PEERCRED = 17;
export const SO_ATTACH_FILTER = 26;
export const SO_LOCK_FILTER = 44;
export const SCM_RIGHTS = 1;
export const IPPROTO_IP = 0;
export const IPPROTO_TCP = 6;
export const IPPROTO_UDP = 17;
export const IPPROTO_IPV6 = 41;
export const TCP_MD5SIG = 14;
export const TCP_MD5SIG_EXT = 32;
export const TCP_MD5SIG_FLAG_PREFIX = 1;
export const SIZEOF_TCP_MD5SIG = 216;
export const IPV6_V6ONLY = 26;
/** The options of either IP version that join a multicast or anycast group. */
export const JOINING_OPTIONS: Readonly<Record<"v4" | "v6", readonly number[]>> = {
  v4: [35, 39, 42, 46],
  v6: [20, 27, 42, 46],
};
export const SHUT_WR = 1;
export const MSG_FASTOPEN = 0x20000000;
export const MSG_CMSG_CLOEXEC = 0x40000000;
export const SIZEOF_SOCKADDR_UN = 110;
export const SIZEOF_SOCKADDR_STORAGE = 128;
export const SOMAXCONN = 4096;

// inotify(7)
export const IN_DONT_FOLLOW = 0x2000000;

// poll(2)
export const POLLIN = 1;
export const POLLPRI = 2;
export const POLLOUT = 4;
export const POLLHUP = 0x10;

// signal(7), waitid(2), clone(2), setpriority(2)
export const SIGTRAP = 5;
export const SIGKILL = 9;
export const SIGPIPE = 13;
export const SIGTERM = 15;
export const SIGCHLD = 17;
export const SIGCONT = 18;
export const SIGSTOP = 19;
export const SIGURG = 23;
export const SIGXFSZ = 25;
export const SIGWINCH = 28;
export const SIG_UNBLOCK = 1;
export const SIG_SETMASK = 2;
export const P_ALL = 0;
export const P_PID = 1;
export const WNOHANG = 1;
export const WSTOPPED = 2;
export const WEXITED = 4;
export const WNOWAIT = 0x1000000;
export const WALL = 0x40000000;
export const WCLONE = 0x80000000;
export const CLD_EXITED = 1;
export const CLD_KILLED = 2;
export const CLD_TRAPPED = 4;
export const CLONE_UNTRACED = 0x800000;
export const CLONE_NEWUSER = 0x10000000;
export const RLIMIT_FSIZE = 1;
export const PRIO_PROCESS = 0;
export const IOPRIO_WHO_PROCESS = 1;

// prctl(2), capabilities(7)
export const PR_SET_DUMPABLE = 4;
export const PR_CAPBSET_DROP = 24;
export const PR_GET_SECUREBITS = 27;
export const PR_SET_SECUREBITS = 28;
export const PR_SET_CHILD_SUBREAPER = 36;
export const PR_SET_NO_NEW_PRIVS = 38;
export const CAP_CHOWN = 0;
export const CAP_DAC_OVERRIDE = 1;
export const CAP_FOWNER = 3;
export const CAP_SYS_ADMIN = 21;
export const SECBIT_NOROOT = 1;
export const LINUX_CAPABILITY_VERSION_3 = 0x20080522;

// ptrace(2)
export const PTRACE_POKEDATA = 5;
export const PTRACE_CONT = 7;
export const PTRACE_SYSCALL = 24;
export const PTRACE_GETEVENTMSG = 0x4201;
export const PTRACE_GETREGSET = 0x4204;
export const PTRACE_SETREGSET = 0x4205;
export const PTRACE_SEIZE = 0x4206;
export const PTRACE_INTERRUPT = 0x4207;
export const PTRACE_LISTEN = 0x4208;
/** `PTRACE_O_TRACEFORK`, `PTRACE_O_TRACEVFORK` and `PTRACE_O_TRACECLONE`. */
export const PTRACE_O_TRACE_CHILDREN = 0xe;
export const PTRACE_O_TRACESYSGOOD = 1;
export const PTRACE_O_EXITKILL = 1 << 20;
export const PTRACE_EVENT_CLONE = 3;
export const PTRACE_EVENT_STOP = 128;
/** With `PTRACE_O_TRACESYSGOOD`, the signal that reports a stop before or after a system call. */
export const SYSCALL_STOP = SIGTRAP | 0x80;
export const NT_PRSTATUS = 1;
export const NT_ARM_SYSTEM_CALL = 0x404;

// landlock(7)
export const LANDLOCK_CREATE_RULESET_VERSION = 1;
export const LANDLOCK_RULE_PATH_BENEATH = 1;
export const LANDLOCK_RESTRICT_SELF_TSYNC = 1 << 3;
export const LANDLOCK_ACCESS_FS_EXECUTE = 1 << 0;
export const LANDLOCK_ACCESS_FS_WRITE_FILE = 1 << 1;
export const LANDLOCK_ACCESS_FS_READ_FILE = 1 << 2;
export const LANDLOCK_ACCESS_FS_READ_DIR = 1 << 3;
export const LANDLOCK_ACCESS_FS_MAKE_CHAR = 1 << 6;
export const LANDLOCK_ACCESS_FS_MAKE_BLOCK = 1 << 11;
export const LANDLOCK_ACCESS_FS_REFER = 1 << 13;
export const LANDLOCK_ACCESS_FS_TRUNCATE = 1 << 14;
export const LANDLOCK_ACCESS_FS_IOCTL_DEV = 1 << 15;
export const LANDLOCK_ACCESS_NET_BIND_TCP = 1 << 0;
export const LANDLOCK_ACCESS_NET_CONNECT_TCP = 1 << 1;
export const LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET = 1 << 0;
export const LANDLOCK_SCOPE_SIGNAL = 1 << 1;

// seccomp(2), and the classic BPF instructions that a filter is made of
export const SECCOMP_SET_MODE_FILTER = 1;
export const SECCOMP_FILTER_FLAG_TSYNC = 1 << 0;
export const SECCOMP_FILTER_FLAG_NEW_LISTENER = 1 << 3;
export const SECCOMP_FILTER_FLAG_TSYNC_ESRCH = 1 << 4;
export const SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV = 1 << 5;
export const SECCOMP_IOCTL_NOTIF_RECV = 0xc0502100;
export const SECCOMP_IOCTL_NOTIF_SEND = 0xc0182101;
/** The original number, which every kernel accepts. Linux 5.9 added a second with corrected direction bits. */
export const SECCOMP_IOCTL_NOTIF_ID_VALID = 0x80082102;
export const SECCOMP_IOCTL_NOTIF_ADDFD = 0x40182103;
export const SECCOMP_IOCTL_NOTIF_SET_FLAGS = 0x40082104;
export const SECCOMP_USER_NOTIF_FLAG_CONTINUE = 1;
export const SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP = 1;
export const SECCOMP_ADDFD_FLAG_SETFD = 1;
export const SECCOMP_RET_KILL_PROCESS = 0x80000000;
export const SECCOMP_RET_ERRNO = 0x00050000;
export const SECCOMP_RET_USER_NOTIF = 0x7fc00000;
export const SECCOMP_RET_ALLOW = 0x7fff0000;
export const AUDIT_ARCH_X86_64 = 0xc000003e;
export const AUDIT_ARCH_AARCH64 = 0xc00000b7;
export const BPF_LD_ABS = 0x20;
export const BPF_AND = 0x54;
export const BPF_JEQ = 0x15;
export const BPF_JGT = 0x25;
export const BPF_RET = 0x06;
