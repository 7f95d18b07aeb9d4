/** A folder in which a version or package manager keeps what it has downloaded. */
export interface ToolFolder {
  /** Moves the folder. A hook always gets it, since its own XDG variables lead elsewhere. */
  readonly variable: string;
  /** Where it is otherwise. Each starts with `~` or with a variable of `BASE_FOLDERS`. */
  readonly places: readonly string[];
  /** A repository can set the variable, so the folder that it names counts only if it holds this. */
  readonly marker: string;
  /** What is opened, separated by spaces. A list, so that credential files are never among them. */
  readonly needs: string;
  /** Credential files inside those. One `*` stands for every name in a folder. */
  readonly credentials?: string;
  /** Set if the tool cannot add to a read-only folder, so that a hook with network is better off with its own. */
  readonly offlineOnly?: true;
}

export const BASE_FOLDERS: Readonly<Record<string, string>> = {
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_CACHE_HOME: ".cache",
  XDG_STATE_HOME: ".local/state",
  GOPATH: "go",
};

function likeRbenv(name: string, credentials?: string): ToolFolder {
  const needs = `bin shims libexec plugins versions version ${name}.d`;
  return { variable: `${name.toUpperCase()}_ROOT`, places: [`~/.${name}`], marker: "versions", needs, credentials };
}

export const TOOL_FOLDERS: readonly ToolFolder[] = [
  likeRbenv("pyenv", "versions/*/pip.conf"),
  likeRbenv("nodenv", "versions/*/etc/npmrc"),
  likeRbenv("rbenv"),
  likeRbenv("goenv"),
  {
    variable: "NVM_DIR",
    places: ["~/.nvm", "XDG_CONFIG_HOME/nvm"],
    marker: "nvm.sh",
    needs: "nvm.sh nvm-exec alias versions",
    credentials: "versions/node/*/etc/npmrc",
  },
  {
    variable: "FNM_DIR",
    places: ["XDG_DATA_HOME/fnm", "~/.fnm"],
    marker: "node-versions",
    needs: "fnm aliases node-versions",
    credentials: "node-versions/*/installation/etc/npmrc",
  },
  {
    variable: "VOLTA_HOME",
    places: ["~/.volta"],
    marker: "tools/image",
    needs: "bin tools layout.v3 layout.v4",
    credentials: "tools/image/node/*/etc/npmrc",
  },
  {
    variable: "ASDF_DATA_DIR",
    places: ["~/.asdf"],
    marker: "installs",
    needs: "bin lib shims installs plugins asdf.sh version.txt defaults",
    credentials: "installs/nodejs/*/etc/npmrc",
  },
  {
    variable: "MISE_DATA_DIR",
    places: ["XDG_DATA_HOME/mise"],
    marker: "installs",
    needs: "bin shims installs plugins migrations",
    credentials: "installs/node/*/etc/npmrc",
  },
  {
    variable: "RUSTUP_HOME",
    places: ["~/.rustup"],
    marker: "toolchains",
    needs: "toolchains settings.toml update-hashes downloads tmp",
  },
  { variable: "CARGO_HOME", places: ["~/.cargo"], marker: "bin", needs: "bin registry git" },
  { variable: "BUN_INSTALL", places: ["~/.bun"], marker: "install/global", needs: "install/global/node_modules" },
  { variable: "PNPM_HOME", places: ["XDG_DATA_HOME/pnpm"], marker: "store", needs: "global nodejs .tools" },
  { variable: "PIPX_HOME", places: ["~/.local/pipx", "XDG_DATA_HOME/pipx"], marker: "venvs", needs: "venvs shared" },
  { variable: "UV_PYTHON_INSTALL_DIR", places: ["XDG_DATA_HOME/uv/python"], marker: "*/bin/python3", needs: "." },
  {
    variable: "UV_TOOL_DIR",
    places: ["XDG_DATA_HOME/uv/tools"],
    marker: "*/uv-receipt.toml",
    needs: ".",
    credentials: "*/uv-receipt.toml",
  },
  {
    variable: "COREPACK_HOME",
    places: ["XDG_CACHE_HOME/node/corepack"],
    marker: "v1",
    needs: "v1 lastKnownGood.json",
    offlineOnly: true,
  },
  { variable: "GOPATH", places: ["~/go"], marker: "pkg/sumdb", needs: "pkg/sumdb", offlineOnly: true },
  // It holds the toolchains that go.mod asks for, too.
  {
    variable: "GOMODCACHE",
    places: ["GOPATH/pkg/mod"],
    marker: "cache/download",
    needs: ".",
    credentials: "cache/vcs",
    offlineOnly: true,
  },
];

/** Managers look for these in every folder above the workspace. They hold versions and nothing else. */
export const VERSION_FILES =
  ".tool-versions .nvmrc .node-version .python-version .ruby-version .go-version rust-toolchain rust-toolchain.toml";

/** The variables with which people choose a version or an installation. */
export const CHOOSES_VERSION =
  /^((PY|RB|NOD|GO)ENV_VERSION|(ASDF|MISE)_\w+_VERSION|ASDF_DIR|MISE_ENV|RUSTUP_TOOLCHAIN|GO(TOOLCHAIN|ROOT)|UV_PYTHON|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME)$/;
