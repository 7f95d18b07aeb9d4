/** A folder in which a version or package manager keeps what it has downloaded. */
export interface ToolFolder {
  /** The variable that moves the folder. It is always set for a hook, whose XDG variables point elsewhere. */
  readonly variable: string;
  /** The default places. Each starts with `~` or with a variable of `BASE_FOLDERS`. */
  readonly places: readonly string[];
  /** A repository can set the variable, so the folder that it names counts only if it contains this path. */
  readonly marker: string;
  /** The paths to open, separated by spaces. An allow-list, so that credential files stay closed. */
  readonly needs: string;
  /** Credential files inside `needs`, which stay hidden. One `*` matches every name in a folder. */
  readonly credentials?: string;
  /** The files that choose a version, which the tool looks for in every folder above the workspace. */
  readonly versionFiles?: string;
  /** Set if the tool cannot download into a read-only folder, so that a hook with network uses its own folder. */
  readonly offlineOnly?: true;
}

export const BASE_FOLDERS: Readonly<Record<string, string>> = {
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_CACHE_HOME: ".cache",
  XDG_STATE_HOME: ".local/state",
  GOPATH: "go",
};

function likeRbenv(name: string, language: string, credentials?: string): ToolFolder {
  const needs = `bin shims libexec plugins versions version ${name}.d`;
  return {
    variable: `${name.toUpperCase()}_ROOT`,
    places: [`~/.${name}`],
    marker: "versions",
    needs,
    credentials,
    versionFiles: `.${language}-version`,
  };
}

export const TOOL_FOLDERS: readonly ToolFolder[] = [
  likeRbenv("pyenv", "python", "versions/*/pip.conf"),
  likeRbenv("nodenv", "node", "versions/*/etc/npmrc"),
  likeRbenv("rbenv", "ruby"),
  likeRbenv("goenv", "go"),
  {
    variable: "NVM_DIR",
    places: ["~/.nvm", "XDG_CONFIG_HOME/nvm"],
    marker: "nvm.sh",
    needs: "nvm.sh nvm-exec alias versions",
    versionFiles: ".nvmrc",
    credentials: "versions/node/*/etc/npmrc",
  },
  {
    variable: "FNM_DIR",
    places: ["XDG_DATA_HOME/fnm", "~/.fnm"],
    marker: "node-versions",
    needs: "fnm aliases node-versions",
    versionFiles: ".nvmrc .node-version",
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
    versionFiles: ".tool-versions",
    credentials: "installs/nodejs/*/etc/npmrc",
  },
  {
    variable: "MISE_DATA_DIR",
    places: ["XDG_DATA_HOME/mise"],
    marker: "installs",
    needs: "bin shims installs plugins migrations",
    versionFiles: ".tool-versions",
    credentials: "installs/node/*/etc/npmrc",
  },
  {
    variable: "RUSTUP_HOME",
    places: ["~/.rustup"],
    marker: "toolchains",
    needs: "toolchains settings.toml update-hashes downloads tmp",
    versionFiles: "rust-toolchain rust-toolchain.toml",
  },
  { variable: "CARGO_HOME", places: ["~/.cargo"], marker: "bin", needs: "bin registry git" },
  { variable: "BUN_INSTALL", places: ["~/.bun"], marker: "install/global", needs: "install/global/node_modules" },
  { variable: "PNPM_HOME", places: ["XDG_DATA_HOME/pnpm"], marker: "store", needs: "global nodejs .tools" },
  { variable: "PIPX_HOME", places: ["~/.local/pipx", "XDG_DATA_HOME/pipx"], marker: "venvs", needs: "venvs shared" },
  {
    variable: "UV_PYTHON_INSTALL_DIR",
    places: ["XDG_DATA_HOME/uv/python"],
    marker: "*/bin/python3",
    needs: ".",
    versionFiles: ".python-version",
  },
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
  // The module cache also holds the toolchains that go.mod asks for.
  {
    variable: "GOMODCACHE",
    places: ["GOPATH/pkg/mod"],
    marker: "cache/download",
    needs: ".",
    credentials: "cache/vcs",
    offlineOnly: true,
  },
];

/** The variables with which people choose a version or an installation. */
export const CHOOSES_VERSION =
  /^((PY|RB|NOD|GO)ENV_VERSION|(ASDF|MISE)_\w+_VERSION|ASDF_DIR|MISE_ENV|RUSTUP_TOOLCHAIN|GO(TOOLCHAIN|ROOT)|UV_PYTHON|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME)$/;

/** The variables with which people choose where packages come from. */
export const CHOOSES_INDEX =
  /^(UV_(DEFAULT_INDEX|INDEX|(EXTRA_)?INDEX_URL|OFFLINE)|PIP_(EXTRA_)?INDEX_URL|GOPROXY|(npm_config|NPM_CONFIG)_(registry|REGISTRY|offline|OFFLINE))$/;

/** Matches code that names a program or a variable of one of the `PACKAGE_CACHES`. */
export const NAMES_BORROWER = /\b(uvx?|np[mx])(\b|_)/i;

/** The caches from which a hook may borrow packages. `name` is that of the hook's own, in its tool cache. */
export const PACKAGE_CACHES: readonly { name: string; variable: string; place: string; entry: RegExp }[] = [
  {
    name: "uv",
    variable: "UV_CACHE_DIR",
    place: "XDG_CACHE_HOME/uv",
    entry: /^\/((archive|environments)-v\d+|(simple|wheels|sdists)-v\d+\/(pypi|index\/\w+))\/[\w.-]+/,
  },
  {
    name: "npm",
    variable: "npm_config_cache",
    place: "~/.npm",
    entry: /^\/(_npx\/\w+|_cacache\/(index-v5|content-v2\/\w+)\/\w\w\/\w\w\/\w+)/,
  },
];
