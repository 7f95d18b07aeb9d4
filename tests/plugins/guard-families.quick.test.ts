// These lines are data. No test runs them.
import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import guard from "../../plugins/guard/index.ts";
import { bash, world } from "../support/world.ts";
import { decisionOf } from "./support.ts";

const places = { home: "/people/me", workspace: "/people/me/project" };
const decide = (line, options = {}, where = places) => decisionOf(guard, bash(line), where, options);

/** Each line that a rule stops, with a twin that passes. */
const TWINS = {
  "disk-write": [
    ["sudo dd if=a.iso of=/dev/sdb", "dd if=/dev/sdb of=disk.img"],
    ["mkfs.ext4 /dev/nvme0n1p1", "mkfs.ext4 disk.img"],
    ["cat a.img > /dev/mmcblk0", "cat < /dev/mmcblk0 > /dev/null"],
    ["cp -v a.iso /dev/sdb", "cp /dev/sdb a.iso"],
    ["wipefs -af /dev/sda", "wipefs /dev/sda"],
    ["fdisk /dev/sda", "fdisk -l /dev/sda"],
    ["parted /dev/sda mklabel gpt", "parted /dev/sda print"],
  ],
  "stash-drop": [
    ["git stash clear", "git stash -m clear"],
    ["git stash drop", "git stash apply && git stash drop"],
    ["git stash && git stash drop stash@{3}", "git stash pop"],
    ["git stash push src/a.txt && git stash drop", "git stash drop --help"],
    ["git reflog expire --expire=now --all", "git reflog"],
    ["git gc --prune=now", "git gc"],
  ],
  "remote-delete": [
    ["git push origin --delete main", "git push origin --delete main --dry-run"],
    ["git -C app push origin :old", "git push origin HEAD:new"],
    ["gh repo delete a/b --yes", "gh repo view a/b"],
    ["git push -d origin old", "git branch -d push"],
    ["gh secret delete KEY", "gh issue comment 3 --body delete"],
    ["npm unpublish a@1.0.0", "npm view unpublish"],
  ],
  "database-reset": [
    ["npx prisma@6 migrate reset --force", "npx prisma migrate dev"],
    ["bundle exec rails db:drop", "bin/rails db:migrate"],
    ["RAILS_ENV=production rails db:reset", "RAILS_ENV=test rails db:reset"],
    ["uv run python app/manage.py flush", "python manage.py migrate"],
    ["docker compose exec app php artisan migrate:fresh", "php artisan migrate:fresh --env=testing"],
    ["python3 -m alembic downgrade base", "alembic downgrade -1"],
    ["redis-cli -h db FLUSHALL", "redis-cli -h db PING"],
    ["psql -c 'DELETE FROM users'", "psql -c 'DELETE FROM users WHERE active'"],
    ["sqlite3 a.db 'DELETE FROM a'", "sqlite3 :memory: 'DELETE FROM a'"],
  ],
  "infra-destroy": [
    ["terraform -chdir=infra destroy", "echo 'terraform destroy'"],
    ["tofu apply -destroy", "terraform plan -destroy"],
    ["kubectl delete ns shop", "kubectl delete pod web -n shop"],
    ["kubectl delete pods --all", "kubectl delete pods --all --dry-run=client"],
    ["aws s3 rm s3://a --recursive", "aws s3 rm s3://a/b.txt"],
    ["docker compose down -v", "docker compose down"],
    ["helm uninstall web", "helm uninstall -h"],
    ["kubectl -n a delete pvc db", "kubectl delete pod namespace-controller -n nodes"],
    ["aws iam delete-user --user-name a", "aws lambda invoke --function-name delete-user out.json"],
    ["aws sqs purge-queue", "aws --endpoint-url=http://localhost:4566 sqs purge-queue"],
    ["kubectl delete deploy/web pvc/data", "kubectl delete deploy/web service/web"],
    ["aws --profile a s3api delete-bucket --bucket get-started", "aws --profile a s3 cp delete-me b"],
    ["terraform state rm a.b", "terraform state list"],
    ["docker run hashicorp/terraform:1 destroy", "docker run hashicorp/terraform:1 plan"],
    ["az storage blob delete-batch -s a", "az storage blob delete -c a -n b"],
    ["railway delete", "railway run rm a.log"],
  ],
  "service-delete": [
    ["curl -X DELETE https://api.example/a", "curl -X DELETE https://localhost:3000/a"],
    ["restic forget --keep-last 1", "restic forget --keep-last 1 --dry-run"],
    ["vault kv destroy -versions=1 a", "vault kv get a"],
  ],
  "system-change": [
    ["sudo shutdown", "yarn shutdown"],
    ["crontab -r", "crontab -l"],
    ["chmod -R 777 /*", "chmod -R 777 /opt/app"],
  ],
};

describe.each(Object.entries(TWINS))("%s", (rule, twins) => {
  test.each(twins)("stops %j unless disabled, and passes %j", async (line, twin) => {
    expect(await decide(line)).toBe(rule === "disk-write" ? "block" : "ask");
    expect([await decide(line, { disable: [rule] }), await decide(twin)]).toEqual(["continue", "continue"]);
  });
});

test.each([
  ["rm -rf ~/Documents", "rm -rf ~/absent"],
  ["rm -r ../Documents/*", "rm -r ../Documents/*.log"],
  ["cd ~ && rm -rf Doc*", "rm -rf ~/Documents/a.txt"],
  ["find ~/Documents -delete", "find ~/Documents -name '*.orig' -delete"],
  ["rm ~/Documents/*", "rm ~/Documents/*.log src/*"],
  ["rsync -a --delete src/ ~/Documents", "rsync -a --delete src ~/Documents"],
  ["docker run -v $HOME/Documents:/mnt a rm -rf /mnt/*", "docker run -v $HOME/Documents:/mnt:ro a rm -rf /mnt/*"],
  ["rm -rf link/", "rm -rf link src"],
  ["rm -rf ~/other", "rm -rf ~/other/node_modules ~/.cache/pip /tmp/build"],
  ["uv run rm -rf ~/Documents", "docker exec app rm -rf ~/Documents"],
])("outside-delete asks about %j unless disabled, and passes %j", async (line, twin) => {
  const w = world();
  for (const name of ["~/Documents/a.txt", "~/other/node_modules/a", "~/.cache/pip/a", "src/a"]) w.write(name, "");
  symlinkSync(w.path("~/Documents"), w.path("link"));
  const decisions = [decide(line, {}, w), decide(line, { disable: ["outside-delete"] }, w), decide(twin, {}, w)];
  expect(await Promise.all(decisions)).toEqual(["ask", "continue", "continue"]);
});

test.each([
  "npx -y tool@latest %",
  "npx -c 'tool %'",
  "npm exec -- tool %",
  "pnpm --filter web exec tool %",
  "yarn workspace web tool %",
  "uv run --with x tool %",
  "docker compose -f a.yml exec -T -e A=1 app tool %",
  "podman run --rm -it -v a:b -p80:80 --name x image sh -c 'tool %'",
  "kubectl -n shop exec -it web -c app -- tool %",
  "ssh -p 22 host 'cd app; tool %'",
  "watch -n 1 tool %",
  "parallel -j 2 tool ::: a %",
  "echo % | parallel 'tool {}'",
  "parallel sh -c 'tool {}' ::: %",
  "parallel ::: ls 'tool %'",
  "echo 'tool %' | xargs -I @ sh -c @",
])("a user's rule holds in %j", async (line) => {
  const rules = [{ command: "tool --wipe" }];
  const decisions = ["--wipe", "--list"].map((word) => decide(line.replace("%", word), { rules }));
  expect(await Promise.all(decisions)).toEqual(["block", "continue"]);
});

test("a container's folder is not the workspace", async () => {
  expect([await decide("docker exec a rm -rf /"), await decide("docker exec a rm -rf .")]).toEqual([
    "block",
    "continue",
  ]);
});

test("a user's rule takes choices, exceptions and clustered options", async () => {
  const rules = [{ command: "npm|pnpm publish -f !--dry-run" }];
  const lines = ["pnpm publish -fq", "npm publish -f --dry-run", "npm publish"];
  expect(await Promise.all(lines.map((line) => decide(line, { rules })))).toEqual(["block", "continue", "continue"]);
});

test.each([
  ["docker exec db gosu postgres psql -c 'DROP TABLE a'", "block"],
  ["kubectl --as admin exec db -- psql -c 'DROP TABLE a'", "block"],
  ["ssh $OPTS host dropdb app", "block"],
  ["docker exec db runuser -u postgres -- psql -c 'DROP TABLE a'", "block"],
  ["docker run --entrypoint psql postgres -c 'DROP TABLE a'", "block"],
  ["ssh db psql -c 'DROP TABLE a'", "block"],
  ["heroku pg:psql -c 'DROP TABLE a'", "block"],
  ["docker exec db which dropdb", "continue"],
  ["docker run --rm -v data:/mnt alpine rm -rf /mnt/*", "continue"],
  ["docker run -v ./build:/mnt alpine sh -c 'rm -rf /mnt/* /opt/*'", "continue"],
  ["docker run -v /:/mnt alpine rm -rf /mnt/*", "block"],
  ["docker run -v $PWD:/app -w /app alpine rm -rf *", "block"],
  ["docker run --mount type=bind,src=$HOME,dst=/data/a alpine rm -rf /data", "block"],
  ["find . -exec sudo rm -rf {} +", "block"],
  ["echo ~ | xargs --delimiter , rm -rf", "block"],
  ["python3.12 manage.py flush", "ask"],
  ["bun -e 'console.log(1 + 2)'", "continue"],
  ['python "my script (1).py"', "continue"],
  ['docker run --rm llm "What\'s the time (UTC)?"', "continue"],
  ['ssh host "say (this"', "continue"],
  ["docker compose run --rm -v ./x:/x migrate down", "continue"],
  ["prisma migrate dev --name reset", "continue"],
  ["kubectl auth can-i delete namespaces", "continue"],
  ["helm plugin uninstall diff", "continue"],
  ["MIX_ENV=test mix ecto.reset", "continue"],
])("%s gives %s", async (line, decision) => {
  expect(await decide(line)).toBe(decision);
});

test("a user's rule can name subcommands", async () => {
  const rules = [{ command: "git ^remote ^remove|rm" }];
  const lines = ["git -C app remote rm a", "git rm remote", "git remote add rm a"];
  expect(await Promise.all(lines.map((line) => decide(line, { rules })))).toEqual(["block", "continue", "continue"]);
});

test("only a word that names a variable matches one", async () => {
  const line = "NODE_ENV=production deploy staging";
  expect(await decide(line, { rules: [{ command: "deploy *prod*" }] })).toBe("continue");
  expect(await decide(line, { rules: [{ command: "deploy NODE_ENV=prod*" }] })).toBe("block");
});

test.each([
  ["docker run --rm -v ~:/h alpine rm -rf /h", "block"],
  ["docker run --rm -v /:/host -v $CACHE:/c alpine rm -rf /host/etc", "block"],
  ["docker run -e PATH=$PATH:/bin alpine rm -rf /var/lib", "continue"],
  ["find ~ -exec /usr/bin/sudo -n rm -rf {} +", "block"],
  ["kubectl delete -k node/overlay", "continue"],
  ["docker run --rm -v $DATA:/home alpine rm -rf /home", "block"],
  ["docker run --rm --volumes-from db alpine rm -rf /var/lib", "block"],
  ["docker run --rm -v scratch:/home alpine rm -rf /home", "continue"],
  ["find . -exec sudo rm -rf {} +", "block"],
  ["docker run -v=$HOME:/h alpine rm -rf /h", "block"],
  ["find env -delete", "continue"],
  ["kubectl cnpg psql db -- -c 'DROP TABLE a'", "block"],
  ["docker-compose --log-level ERROR exec db psql -c 'DROP TABLE a'", "block"],
])("%s: %s", async (line, expected) => {
  expect(await decide(line)).toBe(expected);
});
