// The preview, drift and rollback of accounts, with the host's real tools. It leaves the host as it found it.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import t from 'tap'
import { anyLab, nodemend, on, scratch, writeInventory } from '../lab/lab.ts'

const PLAYBOOK = fileURLToPath(new URL('fixtures/accounts.yml', import.meta.url))
const HASHES = /Zx3ePXq0|OldHashOld/

const { values } = parseArgs({ options: { on: { type: 'string' } } })
if (!values.on) await anyLab()
const host = values.on ?? 'w1'
const inventory = await writeInventory([host])

async function cli(...args) {
  const outcome = await nodemend(args)
  return { ...outcome, text: outcome.stdout + outcome.stderr }
}
const run = (playbook, ...flags) => cli('run', playbook, '-i', inventory, '--json', '--diff', ...flags)
const resultsOf = ({ events }) => events.filter(({ type }) => type === 'result')
function runTask(task, ...flags) {
  writeFileSync(join(scratch, 'task.json'), JSON.stringify([{ hosts: 'all', gather_facts: false, tasks: [task] }]))
  return run(join(scratch, 'task.json'), ...flags)
}

/** The tools add an account at the end of its file, so the order is left out. */
const state = () =>
  on(
    host,
    `cd /etc; for table in passwd shadow group gshadow subuid subgid; do sort $table; done
     grep -rv '^# [(D]' /var/spool/cron/crontabs security/limits.d | sort
     find /home /srv -printf '%p %m %U:%G\\n' -type f -exec cat {} + | sort`,
  )

t.teardown(() =>
  on(
    host,
    `umount /home/t-gone/disk; rm -rf /home/t-* /srv/t-service /etc/security/limits.d/t-* /var/spool/cron/crontabs/t-*
     for name in t-new t-service t-old t-gone t-team; do userdel $name; groupdel $name; done; true`,
  ),
)
await on(
  host,
  `set -e; groupadd t-team; useradd -m -G adm,t-team -e 2040-01-01 t-old; useradd -m -G t-team,adm -c Gone -f 4 t-gone
   printf '%s:$6$old$OldHashOld\\n' t-old t-gone | chpasswd -e; echo 't-team:$6$old$OldHashOld' | chgpasswd -e
   chage -d 19000 -M 400 t-old; chage -d 19001 -m 2 t-gone; gpasswd -A t-gone t-team; gpasswd -M t-gone,t-old t-team
   gpasswd -M t-gone,t-old adm; echo kept > /home/t-gone/file; echo '@yearly date' | crontab -u t-old -`,
)
const before = await state()

await t.test('a preview says what the run then does, and a rollback takes it back', async (t) => {
  const preview = await run(PLAYBOOK, '--check')
  t.equal(preview.status, 0, preview.status ? preview.text : 'later tasks know the accounts of earlier ones')
  t.equal(await state(), before)
  const applied = await run(PLAYBOOK)
  const outline = (outcome) =>
    resultsOf(outcome).map(({ status, changes }) => [status, changes?.map(({ summary }) => summary)])
  t.same(outline(applied), outline(preview))
  t.equal(resultsOf(applied).at(-1).result.msg, resultsOf(preview).at(-1).result.msg, 'with the same ids')
  t.notMatch(preview.text + applied.text, HASHES)
  const runId = applied.events.find((event) => event.run).run

  t.equal((await cli('drift', PLAYBOOK, '-i', inventory)).status, 0)
  await on(host, `usermod -s /bin/dash t-old; crontab -u t-new -l > /home/t-new/theirs; crontab -u t-new -r`)
  const drifted = await cli('drift', PLAYBOOK, '-i', inventory, '--diff')
  t.match(drifted, { status: 2, text: /crontab of t-new[^]*-shell: \/bin\/dash/ })
  const refused = await cli('rollback', runId, '--yes')
  t.match(refused, { status: 1, text: /shell of user t-old has been changed since[^]*crontab of t-new has been/ })

  await on(host, 'usermod -s /bin/bash t-old; crontab -u t-new /home/t-new/theirs; gpasswd -a daemon t-new')
  t.match(await cli('rollback', runId, '--yes'), { status: 1, text: /daemon has been put in group t-new/ })
  await on(host, 'gpasswd -d daemon t-new')
  const undone = await cli('rollback', runId, '--yes', '--diff')
  t.equal(undone.status, 0, undone.status ? undone.text : 'it is rolled back')
  t.notMatch(undone.text, HASHES)
  t.equal(await on(host, 'ls -A /home/t-new && rm -r /home/t-new'), 'theirs', 'what was put in a home since stays')
  t.same((await state()).split('\n'), before.split('\n'))
})

await t.test('a home with a mount in it is neither removed nor moved', async (t) => {
  await on(host, 'mkdir /home/t-gone/disk && mount --bind /home/t-old /home/t-gone/disk')
  for (const args of [
    { state: 'absent', remove: true, force: true },
    { home: '/srv/t-service', move_home: true },
  ])
    t.match((await runTask({ user: { name: 't-gone', ...args } })).text, /mount-in-the-way/)
  await on(host, 'umount /home/t-gone/disk && rmdir /home/t-gone/disk')
  t.equal(await state(), before)
})

await t.test('the removal of a large home says that it cannot be undone', async (t) => {
  await on(host, 'truncate -s 300M /home/t-gone/sparse')
  const preview = await runTask({ user: { name: 't-gone', state: 'absent', remove: true } }, '--check')
  t.match(resultsOf(preview)[0].changes, [{ summary: 'remove user t-gone', irreversible: true }])
  await on(host, 'rm /home/t-gone/sparse')
})

await t.test("a key file that is the user's link to another's file is refused", async (t) => {
  await on(host, `runuser -u t-old -- sh -c 'mkdir ~/.ssh && ln -s /home/t-gone/file ~/.ssh/authorized_keys'`)
  const { text } = await runTask({ authorized_key: { user: 't-old', key: 'ssh-rsa AAAA', follow: true } })
  t.match(text, /does not belong to the link's owner/)
  t.equal(await on(host, 'cat /home/t-gone/file'), 'kept')
})
