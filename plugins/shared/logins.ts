/** The files in which tools keep a login, as patterns for the end of a path. */
const LOGINS = [
  // Agents.
  /\.(claude|codex)\/\.credentials\.json|\.(codex|config\/cursor)\/auth\.json|\.pi\/agent\/(mcp-|o)?auth\.json/,
  /\.(gemini|qwen)\/(oauth_creds|mcp-oauth-tokens(-v2)?|extension-secrets-v1)\.json/,
  /\.local\/share\/opencode\/((mcp-)?auth\.json|opencode\.db(-wal)?)/,
  /\.factory\/(mcp-o)?auth\.[\w.]+|\.config\/github-copilot\/(apps|hosts)\.json/,
  // Code hosts and package registries.
  /\.netrc|\.git-credentials|\.config\/(git\/credentials|gh\/hosts\.yml|glab-cli\/config\.yml|hub)/,
  /\.(cargo|gem|local\/share\/gem)\/credentials(\.toml)?|\.(config\/)?composer\/auth\.json|pypoetry\/auth\.toml/,
  /\.docker\/config\.json|(\.config|run\/(user\/)?\w+)\/containers\/auth\.json|(\.cache\/|\.)huggingface\/(token|stored_tokens)/,
  // Clouds.
  /\.aws\/(credentials|(sso|cli)\/cache(\/.*)?)/,
  /\.azure\/(accessTokens|msal_token_cache|service_principal_entries)\.\w+/,
  /\.config\/gcloud\/((credentials|access_tokens)\.db|application_default_credentials\.json|legacy_credentials(\/.*)?)/,
  /\.kube\/config|\.terraform\.d\/credentials\.tfrc\.json|\.pulumi\/credentials\.json|\.fly\/config\.yml/,
  /\.config\/(doctl\/config\.yaml|rclone\/rclone\.conf|netlify\/config\.json)|com\.vercel\.cli\/auth\.json/,
  /\.wrangler\/config\/default\.toml|\.s3cfg|\.databrickscfg/,
  // Databases and stores of secrets.
  /\.pgpass|\.mylogin\.cnf|\.vault-token|\.(gnupg\/private-keys-v1\.d|password-store|local\/share\/keyrings)(\/.*)?/,
];

export const LOGIN_FILE = new RegExp(`/(${LOGINS.map(({ source }) => source).join("|")})$`);

/** Settings that may hold a login. A project's own seldom do. */
export const TOOL_SETTINGS = /\/\.(npmrc|yarnrc(\.yml)?|pypirc|terraformrc|my\.cnf)$/;

/** Relative to the home folder. In a project, folders with these names hold other things. */
export const LOGIN_IN_HOME =
  /^\/(\.(aws|azure|docker|gnupg|kube|config\/(gh|gcloud))|\.m2\/settings\.xml|\.gradle\/gradle\.properties)$/;
