// What common programs do with the files that their arguments name. Other programs are assumed to read and change them.

export function setOf(names: string): ReadonlySet<string> {
  return new Set(names.split(/\s+/));
}

/** The commands that bash runs itself, without searching PATH. */
export const SHELL_BUILTINS = setOf(`. : [ alias break builtin cd command continue declare echo eval exec exit export
  false getopts hash kill let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source
  test time trap true type typeset ulimit umask unset wait`);

/** Programs that neither show nor change the content of what they name. */
export const NAME_ONLY = setOf(`: [ alias b2sum basename cd chgrp chmod chown cksum command declare df dirname du echo
  exa export expr eza false file fuser getfacl inotifywait local locate ls lsattr lsof man md5sum mkdir namei pgrep
  pkill printf pushd readlink realpath sha1sum sha256sum sha512sum shasum ssh-add ssh-copy-id ssh-keygen stat test
  touch tr tree true type virtualenv wc whereis which`);

/** Programs that change no file, apart from what `OUTPUT_OPTIONS` and `WRITES_LAST_OPERAND` say. */
export const READERS = setOf(`. base32 base64 bat batcat bzcat cat cmp colordiff column comm cut delta diff expand fmt
  fold glow hd head hexdump hookcage iconv join json_pp less lnav more most mypy nl numfmt od paste pr pylint pyright
  rev scp sdiff shellcheck shuf sort source strings tac tail tsort uniq view xxd xzcat zcat zless zstdcat`);
export const COPIERS = setOf("cp install ln mv rsync");
export const WRITERS = setOf("rm rmdir tee truncate");
export const WRITES_LAST_OPERAND = setOf("scp uniq xxd");
export const OUTPUT_OPTIONS: Readonly<Record<string, RegExp>> = {
  git: /^--output(=|$)/,
  iconv: /^(-o|--output=?)/,
  sdiff: /^(-o|--output=?)/,
  shuf: /^(-o|--output=?)/,
  sort: /^(-[bdfghinrRsuV]*o|--output=?)/,
};

/** Options whose value is text, a name to leave out, or a file that the program uses without showing it. */
export const TEXT_OPTION =
  /^--(message|title|body|notes|description|grep|jq|query|format|filter|set|(exclude|ignore|skip|env-file).*)$/;
export const SHORT_TEXT_OPTIONS: Readonly<Record<string, RegExp>> = {
  diff: /^-[a-zA-Z]*[xI]$/,
  dotenv: /^-[ef]$/,
  gh: /^-[tbqn]$/,
  git: /^-(a?m|[dfnxX]*e|[SG])$/,
  kubectl: /^-o$/,
  scp: /^-[ioP]$/,
  sftp: /^-[io]$/,
  ssh: /^-[io]$/,
  uniq: /^-[fsw]$/,
  xxd: /^-[cgls]$/,
};

/** A program whose first operand is a pattern or script, unless an option supplies the pattern. */
export interface Filter {
  /** Options that give the pattern itself. */
  readonly pattern?: string;
  /** Options that name a file which holds the pattern. */
  readonly patternFile?: string;
  /** Options whose value selects files to read. */
  readonly select?: string;
  /** Other options that take a value. */
  readonly valued?: string;
  readonly editsInPlace?: true;
}

const GREP: Filter = {
  pattern: "-e --regexp",
  patternFile: "-f --file",
  select: "--include",
  valued: "-A -B -C -m -d --context --after-context --before-context --max-count --max-depth --exclude --exclude-dir",
};
const AWK: Filter = { pattern: "-e --source", patternFile: "-f --file", valued: "-F -v -i", editsInPlace: true };
const JQ: Filter = { patternFile: "-f --from-file", valued: "--indent -L" };
const ACK: Filter = { valued: "-A -B -m -G --ignore --ignore-dir --depth" };

export const FILTERS: Readonly<Record<string, Filter>> = {
  ack: ACK,
  ag: ACK,
  awk: AWK,
  egrep: GREP,
  fgrep: GREP,
  gawk: AWK,
  gojq: JQ,
  grep: GREP,
  jaq: JQ,
  jq: JQ,
  mawk: AWK,
  rg: {
    ...GREP,
    select: "-g --glob --iglob",
    valued: `${GREP.valued} -t -T -r -j -M --type --type-not --color --sort`,
  },
  sed: { pattern: "-e --expression", patternFile: "-f --file", editsInPlace: true },
  tomlq: { ...JQ, editsInPlace: true },
  yq: {
    pattern: "--expression",
    patternFile: "--from-file",
    valued: "-o -p -I --output-format --input-format --indent",
    editsInPlace: true,
  },
  zgrep: GREP,
};
