import { existsSync, readFileSync } from 'node:fs'
import t from 'tap'
import { NodemendError } from '#lib/errors.ts'
import { BOOT_ID_PATH } from '#modules/builtin/system/boot-id.ts'
import { parseArgs } from '#protocol/spec.ts'
import { actions, SPECS } from '../../support/modules.ts'

const OLD = '11111111-1111-1111-1111-111111111111'
const NEW = '22222222-2222-2222-2222-222222222222'
const lost = new NodemendError('unreachable', 'The connection was lost')

/** A mock host: `replies` by module, and `answers` to its commands in order, the last one for good. */
function run(module, args, { replies = {}, answers = [], check = false }) {
  const calls = []
  const give = async (answer) => (answer instanceof Error ? Promise.reject(answer) : answer)
  const exec = async () => {
    calls.push('exec')
    return { rc: 0, stderr: '', stdout: await give(answers.length > 1 ? answers.shift() : answers[0]) }
  }
  const context = {
    scope: new Map(),
    hostTask: { task: { keywords: {} } },
    check,
    live: true,
    signal: new AbortController().signal,
    progress() {},
    disconnect() {},
    connection: async () => ({ exec }),
    async call({ name }, given) {
      calls.push(given.stale ? `${name} (stale)` : name)
      return { changes: [], result: {}, ...(await give(replies[name])) }
    },
  }
  return { calls, reply: actions[module](parseArgs(SPECS.get(module), args), context) }
}

const noted = (id) => ({ note_boot: { result: { boot_id: id } } })

t.test('reboot ends only at a valid, different boot id, and asks once', async (t) => {
  const answers = [OLD, 'System is going down.\n', '', `${OLD}\n`, `Welcome\n${NEW}\n`]
  const { calls, reply } = run('reboot', {}, { replies: { ...noted(OLD), end_boot: lost }, answers })
  t.match(await reply, { result: { changed: true, rebooted: true } })
  t.strictSame(calls, ['note_boot', 'end_boot', 'exec', 'exec', 'exec', 'exec', 'exec'])
})

t.test('reboot says why it failed', async (t) => {
  const denied = { end_boot: { result: { outcome: { rc: 1, stderr: 'Access denied' } } } }
  const cases = [
    [{ answers: [OLD] }, { code: 'timeout', message: /has not gone down/ }],
    [{ answers: [lost] }, { code: 'timeout', message: /connection was lost/ }],
    [{ answers: [new NodemendError('host-key', 'changed')] }, { code: 'host-key' }],
    [{ replies: { ...noted(OLD), ...denied } }, { message: /Access denied/ }],
  ]
  for (const [host, error] of cases) {
    await t.rejects(run('reboot', { reboot_timeout: 0 }, { replies: noted(OLD), ...host }).reply, error)
  }
})

t.test("reboot refuses the controller's own machine", { skip: !existsSync(BOOT_ID_PATH) }, async (t) => {
  const { calls, reply } = run('reboot', {}, { replies: noted(readFileSync(BOOT_ID_PATH, 'utf8').trim()) })
  await t.rejects(reply, { code: 'refused' })
  t.strictSame(calls, ['note_boot'])
})

t.test('packages are planned after the refresh, and only they count as a change', async (t) => {
  const replies = {
    package_manager: { result: { name: 'apt' } },
    apt: { result: { changed: false } },
    apt_refresh: { changes: [{}], result: { changed: true, cache_updated: true } },
  }
  const { calls, reply } = run('package', { name: 'jq', update_cache: true }, { replies, check: true })
  t.match(await reply, { result: { changed: false, cache_updated: true } })
  t.strictSame(calls, ['package_manager', 'apt_refresh', 'apt (stale)'])
  await t.rejects(run('package', { name: 'jq', exclude: 'a' }, { replies }).reply, /apt has no argument `exclude`/)
})

t.test('a repository whose lists cannot be fetched is taken out again', async (t) => {
  const replies = {
    apt_repository: { changes: [{}], result: { changed: true, former: [] } },
    apt_refresh: { error: { code: 'task-failed', message: 'no route' } },
  }
  const args = { repo: 'deb http://a/ b c', update_cache_retries: 2, update_cache_retry_max_delay: 0 }
  const { calls, reply } = run('apt_repository', args, { replies })
  t.match(await reply, { result: { changed: false }, error: { message: /after 2 retries: no route/ } })
  t.strictSame(calls, ['apt_repository', 'apt_refresh', 'apt_refresh', 'restore_apt_sources'])
})
