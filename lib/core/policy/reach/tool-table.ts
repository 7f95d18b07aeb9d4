// What a hook gets of each tool that keeps something in the home folder. A place starts with `/`, `~` or a variable of
// `BASE_FOLDERS`.

import {
  cleanBundlerSettings,
  cleanGoSettings,
  cleanGradleSettings,
  cleanLines,
  cleanMavenSettings,
  cleanToml,
  cleanYaml,
} from "./clean-settings.ts";

/** A folder of programs or packages that hooks read where it is. */
export interface Installation {
  /** The variable that moves the folder. It is always set for a hook, whose XDG variables point elsewhere. */
  readonly variable?: string;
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

/** A folder that the tool must be able to write. A hook has its own, which borrows entries from the user's. */
export interface Cache {
  readonly variable?: string;
  readonly place: string;
  /** The name of the hook's own folder in its tool cache. Without one, the hook sees its own at the user's place. */
  readonly own?: string;
  /** Set if the tool finds the hook's own folder only through `variable`. */
  readonly needsVariable?: true;
  /** Matches the leading part of a path in the folder that names one entry. */
  readonly entry: RegExp;
  /** A file that lists where the entries came from. If an address in it holds a login, nothing is borrowed. */
  readonly origins?: string;
}

/** A settings file, which a hook gets without its credentials. */
export interface ToolSettings {
  readonly places: readonly string[];
  readonly clean: (text: string) => string;
  /** The variable that points the tool at a copy, and the copy's name. The variable is set to the name's first part. */
  readonly copy?: readonly [variable: string, name: string];
  /** Set if the tool knows no such variable, so that the supervisor serves the text: at its place, or in `Cache.own`. */
  readonly served?: "in place" | "in own cache";
}

export interface ToolRow {
  readonly installed?: readonly Installation[];
  readonly cache?: Cache;
  readonly settings?: readonly ToolSettings[];
}

export const BASE_FOLDERS: Readonly<Record<string, string>> = {
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_CACHE_HOME: ".cache",
  XDG_STATE_HOME: ".local/state",
  GOPATH: "go",
  GRADLE_USER_HOME: ".gradle",
};

function likeRbenv(name: string, language: string, credentials?: string): ToolRow {
  const needs = `bin shims libexec plugins versions version ${name}.d`;
  const variable = `${name.toUpperCase()}_ROOT`;
  const versionFiles = `.${language}-version`;
  return { installed: [{ variable, places: [`~/.${name}`], marker: "versions", needs, credentials, versionFiles }] };
}

const served = (place: string, clean: ToolSettings["clean"]): ToolSettings => ({
  places: [place],
  clean,
  served: "in place",
});

export const TOOLS: Readonly<Record<string, ToolRow>> = {
  pyenv: likeRbenv("pyenv", "python", "versions/*/pip.conf"),
  nodenv: likeRbenv("nodenv", "node", "versions/*/etc/npmrc"),
  rbenv: likeRbenv("rbenv", "ruby"),
  goenv: likeRbenv("goenv", "go"),
  nvm: {
    installed: [
      {
        variable: "NVM_DIR",
        places: ["~/.nvm", "XDG_CONFIG_HOME/nvm"],
        marker: "nvm.sh",
        needs: "nvm.sh nvm-exec alias versions",
        versionFiles: ".nvmrc",
        credentials: "versions/node/*/etc/npmrc",
      },
    ],
  },
  fnm: {
    installed: [
      {
        variable: "FNM_DIR",
        places: ["XDG_DATA_HOME/fnm", "~/.fnm"],
        marker: "node-versions",
        needs: "fnm aliases node-versions",
        versionFiles: ".nvmrc .node-version",
        credentials: "node-versions/*/installation/etc/npmrc",
      },
    ],
  },
  volta: {
    installed: [
      {
        variable: "VOLTA_HOME",
        places: ["~/.volta"],
        marker: "tools/image",
        needs: "bin tools layout.v3 layout.v4",
        credentials: "tools/image/node/*/etc/npmrc",
      },
    ],
  },
  asdf: {
    installed: [
      {
        variable: "ASDF_DATA_DIR",
        places: ["~/.asdf"],
        marker: "installs",
        needs: "bin lib shims installs plugins asdf.sh version.txt defaults",
        versionFiles: ".tool-versions",
        credentials: "installs/nodejs/*/etc/npmrc",
      },
    ],
    settings: [{ places: ["~/.asdfrc"], clean: cleanLines, copy: ["ASDF_CONFIG_FILE", "asdfrc"] }],
  },
  mise: {
    installed: [
      {
        variable: "MISE_DATA_DIR",
        places: ["XDG_DATA_HOME/mise"],
        marker: "installs",
        needs: "bin shims installs plugins migrations",
        versionFiles: ".tool-versions",
        credentials: "installs/node/*/etc/npmrc",
      },
    ],
  },
  sdkman: {
    installed: [
      {
        variable: "SDKMAN_DIR",
        places: ["~/.sdkman"],
        marker: "candidates",
        needs: "bin candidates contrib etc ext libexec src var",
      },
    ],
  },
  rust: {
    installed: [
      {
        variable: "RUSTUP_HOME",
        places: ["~/.rustup"],
        marker: "toolchains",
        needs: "toolchains settings.toml update-hashes downloads tmp",
        versionFiles: "rust-toolchain rust-toolchain.toml",
      },
      { variable: "CARGO_HOME", places: ["~/.cargo"], marker: "bin", needs: "bin registry git" },
    ],
  },
  go: {
    installed: [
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
    ],
    settings: [{ places: ["XDG_CONFIG_HOME/go/env"], clean: cleanGoSettings, copy: ["GOENV", "go.env"] }],
  },
  bun: {
    installed: [
      { variable: "BUN_INSTALL", places: ["~/.bun"], marker: "install/global", needs: "install/global/node_modules" },
    ],
  },
  npm: {
    cache: {
      variable: "npm_config_cache",
      place: "~/.npm",
      own: "npm",
      entry: /^\/(_npx\/\w+|_cacache\/(index-v5|content-v2\/\w+)\/\w\w\/\w\w\/\w+)/,
    },
    // Yarn 1 reads this file at its place.
    settings: [{ ...served("~/.npmrc", cleanLines), copy: ["NPM_CONFIG_USERCONFIG", "npmrc"] }],
  },
  pnpm: {
    installed: [
      { variable: "PNPM_HOME", places: ["XDG_DATA_HOME/pnpm"], marker: "store", needs: "global nodejs .tools" },
    ],
  },
  corepack: {
    installed: [
      {
        variable: "COREPACK_HOME",
        places: ["XDG_CACHE_HOME/node/corepack"],
        marker: "v1",
        needs: "v1 lastKnownGood.json",
        offlineOnly: true,
      },
    ],
  },
  yarn: {
    installed: [
      { places: ["~/.yarn/berry", "XDG_DATA_HOME/yarn/berry"], marker: "cache", needs: "cache" },
      { places: ["~/.config/yarn"], marker: "global", needs: "global/node_modules link" },
    ],
    cache: { place: "XDG_CACHE_HOME/yarn", own: "yarn", entry: /^\/v\d+\/npm-[^/]+/ },
    settings: [served("~/.yarnrc", cleanLines), served("~/.yarnrc.yml", cleanYaml)],
  },
  pip: {
    settings: [
      {
        places: ["XDG_CONFIG_HOME/pip/pip.conf", "~/.pip/pip.conf"],
        clean: cleanLines,
        copy: ["PIP_CONFIG_FILE", "pip.conf"],
      },
    ],
  },
  pipx: {
    installed: [
      {
        variable: "PIPX_HOME",
        places: ["~/.local/pipx", "XDG_DATA_HOME/pipx"],
        marker: "venvs",
        needs: "venvs shared",
      },
    ],
  },
  uv: {
    installed: [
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
    ],
    cache: {
      variable: "UV_CACHE_DIR",
      place: "XDG_CACHE_HOME/uv",
      own: "uv",
      entry: /^\/((archive|environments)-v\d+|(simple|wheels|sdists)-v\d+\/(pypi|index\/\w+))\/[\w.-]+/,
    },
    // UV_CONFIG_FILE would replace the project's settings too, so the copy stands in for the system's.
    settings: [
      { places: ["XDG_CONFIG_HOME/uv/uv.toml"], clean: cleanToml, copy: ["XDG_CONFIG_DIRS", "xdg/uv/uv.toml"] },
    ],
  },
  poetry: {
    installed: [
      { variable: "POETRY_HOME", places: ["XDG_DATA_HOME/pypoetry"], marker: "venv", needs: "bin python venv" },
      {
        variable: "POETRY_VIRTUALENVS_PATH",
        places: ["XDG_CACHE_HOME/pypoetry/virtualenvs"],
        marker: "*/pyvenv.cfg",
        needs: ".",
      },
    ],
    settings: [
      {
        places: ["XDG_CONFIG_HOME/pypoetry/config.toml"],
        clean: cleanToml,
        copy: ["POETRY_CONFIG_DIR", "poetry/config.toml"],
      },
    ],
  },
  // Its database names each repository by an absolute path. The folder also holds diffs of the user's other projects.
  "pre-commit": {
    cache: {
      variable: "PRE_COMMIT_HOME",
      place: "XDG_CACHE_HOME/pre-commit",
      entry: /^\/(repo\w+|db\.db$)/,
      origins: "db.db",
    },
  },
  java: {
    installed: [{ variable: "JAVA_HOME", places: [], marker: "bin/java", needs: "bin conf include jmods lib release" }],
  },
  maven: {
    cache: { place: "~/.m2", entry: /^\/(repository\/.+\.[a-z]+\d?$|wrapper\/dists\/[^/]+\/[^/]+|toolchains\.xml$)/ },
    settings: [served("~/.m2/settings.xml", cleanMavenSettings)],
  },
  gradle: {
    cache: {
      variable: "GRADLE_USER_HOME",
      place: "~/.gradle",
      own: "gradle",
      needsVariable: true,
      entry:
        /^\/(wrapper\/dists(\/[^/]+){2}|jdks|caches\/modules-2\/(metadata-[\d.]+\/[\w-]+\.bin|(files-[\d.]+|metadata-[\d.]+\/descriptors)(\/[^/]+){4}))/,
    },
    settings: [{ places: ["GRADLE_USER_HOME/gradle.properties"], clean: cleanGradleSettings, served: "in own cache" }],
  },
  ruby: {
    installed: [
      { places: ["~/.gem", "XDG_DATA_HOME/gem"], marker: "ruby", needs: "ruby" },
      { places: ["/var/lib/gems"], marker: "*/gems", needs: "." },
      {
        variable: "GEM_HOME",
        places: [],
        marker: "specifications",
        needs: "bin bundler extensions gems plugins specifications",
      },
    ],
    settings: [
      served("~/.gemrc", cleanLines),
      { places: ["~/.bundle/config"], clean: cleanBundlerSettings, copy: ["BUNDLE_USER_HOME", "bundle/config"] },
    ],
  },
  jj: {
    settings: [
      {
        places: ["XDG_CONFIG_HOME/jj/config.toml", "~/.jjconfig.toml"],
        clean: cleanToml,
        copy: ["JJ_CONFIG", "jj.toml"],
      },
    ],
  },
};

/** The variables with which people choose a version or an installation. */
export const CHOOSES_VERSION =
  /^((PY|RB|NOD|GO)ENV_VERSION|(ASDF|MISE)_\w+_VERSION|ASDF_DIR|MISE_ENV|RUSTUP_TOOLCHAIN|GO(TOOLCHAIN|ROOT)|UV_PYTHON|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GEM_(HOME|PATH))$/;

/** The variables with which people choose where packages come from. */
export const CHOOSES_INDEX =
  /^(UV_(DEFAULT_INDEX|INDEX|(EXTRA_)?INDEX_URL|OFFLINE)|PIP_(EXTRA_)?INDEX_URL|GOPROXY|(npm_config|NPM_CONFIG)_(registry|REGISTRY|offline|OFFLINE))$/;

/** Matches code that names a tool whose cache or settings only the supervisor can provide. */
export const NAMES_SERVED_TOOL = /\b(uvx?|np[mx]|yarn|pre-commit|mvnw?|gradlew?|bundle|gem)(\b|_)/i;
