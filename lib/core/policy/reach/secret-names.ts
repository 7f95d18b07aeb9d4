import { languageByName } from "../../../base/shell/languages.ts";

const CREDENTIALS = new RegExp(
  String.raw`(^|/)(\.(ssh|aws|azure|gnupg|kube|docker|password-store|mozilla|thunderbird|pki|terraform\.d|m2|gradle)|keyrings|\.?secrets|\.config/(gh|glab-cli|hub|gcloud|op|rclone|sops|google-chrome|chromium|BraveSoftware|github-copilot))(/|$)|` +
    String.raw`(^|/)(\.(env(\.[\w.]+)?|netrc|npmrc|pypirc|pgpass|my\.cnf|vault-token|claude\.json.*|\w*_history)|id_[a-z\d]+|g?shadow-?|(auth|oauth\w*|cookies|secrets?|tokens?)(\.(json|ya?ml|toml|txt|sqlite))?|[^/]*(credentials|passwords?|api[-_]?keys?|[-_]token|\.(pem|key|p8|p12|pfx|kdbx|env))(\.\w+)?)$`,
  "i",
);

/** Whether a path is named like a secret file or lies in a folder for secrets. Source files never count. */
export function isNamedAsSecret(path: string): boolean {
  return CREDENTIALS.test(path) && !languageByName(path);
}
