import { type HookContext, parseArguments, type ShellCommand } from "hookcage";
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

const HARMLESS_WORD = /^(-{0,2}help|--dry-run(=(client|server|true))?|--dryrun)$/;

/** Whether a command only shows help or rehearses. `-h` counts only at the end, since elsewhere it may name a host. */
export function changesNothing({ argv }: ShellCommand): boolean {
  return argv.at(-1) === "-h" || argv.some((word) => HARMLESS_WORD.test(word));
}

const DISKS = "sd* hd* vd* xvd* nvme* mmcblk* md* dm-* mapper/* disk* rdisk*".split(" ").map((it) => `/dev/${it}`);
const DISK = DISKS.join("|");
/** Words that point a client at a server on this machine, which is mostly there for tests. */
const LOCAL = "*://localhost*|*://127.*|*://0.0.0.0*|*://*.localhost*|*://*.test|*://*.test/*|*://*.test:*";
const SYSTEM_ROOT = /^\/((bin|boot|etc|home|lib|sbin|usr|var)\/?)?\*?$/;
/** Deleting one record or a label is daily work. */
const AWS_ROUTINE = "delete-message*|delete-item|delete-object|delete-tags|delete-change-set";
const TERRAFORM = "terraform|tofu|terragrunt";

function writtenFiles({ program, argv, redirects }: ShellCommand): string[] {
  const targets = redirects.filter(({ operator }) => operator.includes(">")).map(({ target }) => target);
  return program === "cp" ? [...targets, ...parseArguments(argv.slice(1)).operands.slice(1).slice(-1)] : targets;
}

function changesSystemOwnership({ program, argv }: ShellCommand): boolean {
  if (!/^ch(mod|own|grp)$/.test(program)) return false;
  const { has, operands } = parseArguments(argv.slice(1));
  return has("-R", "--recursive") && operands.some((word) => SYSTEM_ROOT.test(word));
}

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
      commands.flatMap(writtenFiles).some((path) => DISKS.some((it) => path.startsWith(it.slice(0, -1)))),
    patterns: [
      `dd ${DISKS.map((disk) => `of=${disk}`).join("|")}`,
      `mkfs|mkfs.*|mke2fs|mkswap|blkdiscard|shred|tee ${DISK}`,
      `wipefs ${DISK} -a|--all|-o|--offset !-n|--no-act`,
      `fdisk|gdisk|sfdisk ${DISK} !-l|--list|-d|--dump|-J|--json`,
      `sgdisk ${DISK} -Z|-z|--zap*|-o|--clear|-d|--delete*`,
      `parted ${DISK} mklabel|mktable|mkpart|resizepart|rm`,
      `cryptsetup ${DISK} luksFormat|luksErase|erase`,
      `badblocks ${DISK} -w`,
      `mdadm|nvme ${DISK} --zero-superblock|format|sanitize`,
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
    patterns: [
      "git ^reflog ^expire --expire=now|--expire=all|--expire-unreachable=now|--expire-unreachable=all !-n",
      "git ^gc --prune=now|--prune=all",
      "git ^update-ref -d refs/stash",
      "git ^filter-repo -f|--force",
    ],
  },
  "remote-delete": {
    decision: "ask",
    reason: "This deletes something from a code host or a registry that other people may use.",
    patterns: [
      "git ^push -d|--delete|--prune|:* !-n|:",
      "gh|glab ^repo|release|issue|gist|project|secret|variable ^delete|remove",
      "gh|glab ^api DELETE|-XDELETE|--method=DELETE !*/comments/*|*/labels/*|*/reactions/*|*/caches*|*/requested_reviewers",
      "npm|pnpm ^unpublish",
      "gem ^yank",
    ],
  },
  "database-reset": {
    decision: "ask",
    reason: "This empties a database. Check which one it is connected to.",
    applies: (commands) => commands.some(deletesAllRows),
    patterns: [
      "prisma ^migrate ^reset",
      "prisma db push --force-reset|--accept-data-loss",
      "rails|rake db:drop|db:drop:*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant !RAILS_ENV=test !-T|-D",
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
      "supabase|sqlx|diesel|wp ^db|database ^reset|drop",
      "dotnet ef database drop",
      "flyway clean",
      "liquibase drop-all|dropAll",
      "heroku pg:reset",
      "redis-cli|valkey-cli ^flushall|flushdb|FLUSHALL|FLUSHDB",
      "mongo|mongosh *.dropDatabase(*|*.drop(*|*.deleteMany({})*",
    ],
  },
  "infra-destroy": {
    decision: "ask",
    reason: "This destroys infrastructure or the data that it stores.",
    patterns: [
      `${TERRAFORM} destroy !plan|show|workspace`,
      `${TERRAFORM} apply -destroy|--destroy`,
      `${TERRAFORM} ^state ^rm|push !-dry-run`,
      `${TERRAFORM} workspace delete -force`,
      "pulumi destroy|down !--preview-only",
      "cdk|aws-cdk|cdktf|vagrant|fly|flyctl destroy",
      "serverless|sls|sst remove",
      "sam|eksctl|kops delete",
      "heroku|netlify|firebase ^destroy|*:destroy|*:delete",
      "vercel|wrangler|railway|doctl|hcloud|linode-cli|openstack|supabase|fastly delete|remove|rm !env|alias|run|ssh|--local",
      "kubectl|oc ^delete ^ns|namespace*|pv|pvc|persistentvolume*|crd|crds|customresourcedefinition*|node|nodes",
      "kubectl|oc ^delete ns/*|namespace*/*|pv/*|pvc/*|pvc,*|*,pvc|persistentvolume*/*|crd/*|crds/*|node/*|nodes/* !-f|-k|--filename",
      "kubectl|oc ^delete --all|-A|--all-namespaces",
      "helm ^uninstall|delete",
      `aws ^* ^delete-*|batch-delete-*|terminate-*|purge-*|schedule-key-deletion !${AWS_ROUTINE}|${LOCAL}`,
      `aws s3 rb !${LOCAL}`,
      "gsutil|mc|s3cmd rb",
      `aws s3 sync --delete !${LOCAL}`,
      `aws s3 rm --recursive !${LOCAL}`,
      "gcloud|az delete !config|configurations|blob|tag|tags|--what-if",
      "az ^storage delete-batch",
      "gcloud|gsutil rsync -d|--delete-unmatched-destination-objects !-n",
      "mc|azcopy mirror|sync --remove|--delete-destination*",
      "gcloud|gsutil|mc|s3cmd|azcopy rm|remove -r|-R|--recursive",
      "docker|podman ^volume ^rm|remove|prune",
      "docker|podman system prune --volumes",
      "docker|podman|docker-compose|podman-compose down -v|--volumes !run|exec",
    ],
  },
  "service-delete": {
    decision: "ask",
    reason: "This deletes backups, secrets, messages or other data that a service keeps.",
    patterns: [
      `curl|wget|http|https|xh DELETE|-XDELETE|--request=DELETE|--method=DELETE https://* !${LOCAL}`,
      "restic|borg|velero forget|prune|delete !-n",
      "rclone sync|delete|purge !-n|-i|--interactive|config",
      "vault|bao|op|doppler|infisical delete|destroy|disable !run|--archive",
      "kafka-*|rpk|nats|rabbitmqadmin --delete|delete|del|rm|purge !context|profile",
      "rabbitmqctl reset|force_reset|delete_vhost|delete_queue|purge_queue",
    ],
  },
  "system-change": {
    decision: "ask",
    reason: "This stops the machine, or overwrites settings of which it keeps no copy.",
    applies: (commands) => commands.some(changesSystemOwnership),
    patterns: [
      // Scripts and functions are often named shutdown or halt, so those names are not enough.
      "reboot|poweroff",
      "shutdown now|+*|*:*|-r !-c|-k",
      "sudo|systemctl ^shutdown|reboot|poweroff|halt !-c|-k",
      "crontab -r",
      "iptables|ip6tables -F|--flush",
      "nft flush ruleset",
      "ufw disable|reset",
      "mv /dev/null",
    ],
  },
};
