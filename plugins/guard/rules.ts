import type { HookContext, ShellCommand } from "hookcage";
import { deletesEverything, deletesOutside } from "./deletes.ts";
import { discardsWork, dropsUnappliedStash } from "./discards.ts";
import { forcesClean, forcesPush, skipsVerification } from "./git.ts";
import { deletesAllRows, dropsData } from "./sql.ts";

export interface Rule {
  readonly decision: "block" | "ask";
  readonly reason?: string;
  /** Commands to catch, written like those of a user's rule. */
  readonly patterns?: readonly string[];
  /** For what the words alone cannot tell. */
  readonly applies?: (commands: readonly ShellCommand[], context: HookContext) => boolean;
}

/** Added to every built-in pattern, because with these words a command changes nothing. */
export const UNLESS_HARMLESS = "!help|-help|--help|--dry-run|--dry-run=client|--dry-run=server|--dry-run=true|--dryrun";

const DISKS = "sd* hd* vd* xvd* nvme* mmcblk* md* dm-* mapper/* disk* rdisk*".split(" ").map((it) => `/dev/${it}`);
const DISK = DISKS.join("|");
const TERRAFORM = "terraform|tofu|terragrunt";

export const RULES: Readonly<Record<string, Rule>> = {
  "recursive-delete": {
    decision: "block",
    reason:
      "This would delete a system folder, the home folder, the whole workspace or its history. Name only what should go.",
    applies: (commands, context) => commands.some((command) => deletesEverything(command, context)),
  },
  "force-push": {
    decision: "block",
    reason: "A force push can overwrite other people's commits. Use --force-with-lease.",
    applies: (commands) => commands.some(forcesPush),
  },
  "reset-hard": {
    decision: "block",
    reason: "This discards all uncommitted work. Use git stash or git reset --keep, or name the files to restore.",
    applies: discardsWork,
  },
  "force-clean": {
    decision: "block",
    reason: "git clean deletes untracked files for good. List them with git clean -n and remove those you mean.",
    applies: (commands) => commands.some(forcesClean),
  },
  "no-verify": {
    decision: "block",
    reason: "This skips the repository's git hooks. Fix what they report instead.",
    applies: (commands) => commands.some(skipsVerification),
  },
  "sql-drop": {
    decision: "block",
    reason: "DROP and TRUNCATE destroy data. Ask a person to run this.",
    applies: (commands) => commands.some(dropsData),
    patterns: ["dropdb !--version", "mysqladmin|mariadb-admin drop"],
  },
  "disk-write": {
    decision: "block",
    reason: "This overwrites a disk or its partitions. Ask a person to run this.",
    applies: (commands) =>
      commands.some(({ redirects }) =>
        redirects.some(
          ({ operator, target }) => operator.includes(">") && DISKS.some((it) => target.startsWith(it.slice(0, -1))),
        ),
      ),
    patterns: [
      `dd ${DISKS.map((disk) => `of=${disk}`).join("|")}`,
      `mkfs|mkfs.*|mke2fs|mkswap|blkdiscard|shred|tee ${DISK}`,
      `wipefs ${DISK} -a|--all|-o|--offset !-n|--no-act`,
      `fdisk|gdisk|sfdisk ${DISK} !-l|--list|-d|--dump|-J|--json`,
      `sgdisk ${DISK} -Z|-z|--zap*|-o|--clear|-d|--delete*`,
      `parted ${DISK} mklabel|mktable|mkpart|rm`,
      `cryptsetup ${DISK} luksFormat|luksErase|erase`,
      "lvremove|vgremove|pvremove !-t|--test",
      "zpool|zfs destroy !-n",
    ],
  },
  "outside-delete": {
    decision: "ask",
    reason: "This deletes a folder outside the workspace.",
    applies: (commands, context) => commands.some((command) => deletesOutside(command, context)),
  },
  "stash-drop": {
    decision: "ask",
    reason: "A stash or the reflog may hold the only copy of some work.",
    applies: dropsUnappliedStash,
    patterns: ["git reflog expire --expire=now|--expire=all|--expire-unreachable=now|--expire-unreachable=all !-n"],
  },
  "remote-delete": {
    decision: "ask",
    reason: "This deletes a branch, tag, release or repository that other people may use.",
    patterns: [
      "git push -d|--delete|--prune|:* !-n|stash|:",
      "gh|glab repo|release delete !deploy-key|autolink",
      "gh api DELETE|-XDELETE|--method=DELETE */git/refs/*",
    ],
  },
  "database-reset": {
    decision: "ask",
    reason: "This empties a database. Check which one it is connected to.",
    applies: (commands) => commands.some(deletesAllRows),
    patterns: [
      "prisma migrate reset !dev",
      "prisma db push --force-reset|--accept-data-loss",
      "rails|rake db:drop|db:drop:*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant !RAILS_ENV=test",
      "manage.py|django-admin|django flush|reset_db",
      "manage.py|django-admin|django migrate zero !--plan|--fake",
      "artisan|sail migrate:fresh|migrate:refresh|migrate:reset|db:wipe !--pretend|--env=testing",
      "console doctrine:database:drop|doctrine:schema:drop !--dump-sql|--env=test",
      "alembic|flask downgrade base !--sql",
      "mix ecto.drop|ecto.reset !MIX_ENV=test",
      "sequelize|sequelize-cli db:drop|db:migrate:undo:all",
      "typeorm|typeorm-*|mikro-orm schema:drop|schema:fresh|migration:fresh",
      "knex migrate:rollback --all",
      "drizzle-kit push --force",
      "supabase|sqlx|diesel|wp db|database reset|drop",
      "dotnet ef database drop",
      "flyway clean",
      "liquibase drop-all|dropAll",
      "heroku pg:reset",
      "redis-cli|valkey-cli flushall|flushdb|FLUSHALL|FLUSHDB",
      "mongo|mongosh *.dropDatabase(*|*.drop(*|*.deleteMany({})*",
    ],
  },
  "infra-destroy": {
    decision: "ask",
    reason: "This destroys infrastructure or the data that it stores.",
    patterns: [
      `${TERRAFORM} destroy !plan|show|workspace|-h`,
      `${TERRAFORM} apply -destroy|--destroy`,
      "pulumi destroy|down !--preview-only",
      "cdk|aws-cdk|cdktf|vagrant|fly|flyctl destroy",
      "serverless|sls|sst remove",
      "sam|eksctl|kops delete",
      "heroku apps:destroy|addons:destroy|destroy",
      "kubectl|oc delete ns|ns/*|namespace*|pv|pv/*|pvc|pvc/*|persistentvolume*|crd|crds|crd/*|customresourcedefinition*|node|nodes|--all|-A|--all-namespaces !can-i",
      "helm uninstall|delete !plugin",
      "aws terminate-instances|delete-stack|delete-db-*|delete-table|delete-bucket|delete-repository|delete-log-group|delete-cluster|delete-volume|delete-snapshot|delete-file-system|delete-hosted-zone|schedule-key-deletion",
      "aws s3 rb",
      "gsutil|mc|s3cmd rb",
      "aws s3 sync --delete",
      "aws s3 rm --recursive",
      "gcloud delete projects|instances|clusters|databases|disks|buckets|repositories",
      "gcloud|gsutil|mc|s3cmd|azcopy rm|remove -r|-R|--recursive",
      "az delete group|vm|aks|server|flexible-server|db|account|disk|storage|acr !blob|repository",
      "docker|podman volume rm|remove|prune !run|exec",
      "docker|podman system prune --volumes",
      "docker|podman|docker-compose|podman-compose down -v|--volumes !run|exec",
    ],
  },
};
