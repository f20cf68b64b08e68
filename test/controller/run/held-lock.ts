import t from 'tap'
import { HeldLock } from '#controller/run/executor/held-lock.ts'

/** A lock whose renewals end with these error codes in turn, and then succeed. */
function held(t, ...codes) {
  const clock = { now: 0 }
  t.capture(Date, 'now', () => clock.now)
  const calls = []
  const lease = {
    async renew() {
      calls.push('renew')
      const code = codes.shift()
      return code ? { error: { code, message: code } } : {}
    },
    release: async () => calls.push('release'),
    onLoss: () => calls.push('loss'),
  }
  const lock = new HeldLock()
  return { lock, clock, calls, letGo: lock.keep(lease), keep: () => lock.keep(lease) }
}

t.test('steps share a renewal, which counts for a second', async (t) => {
  const { lock, clock, calls } = held(t)
  clock.now = 1000
  await lock.confirm()
  t.same(calls, [])
  clock.now = 1001
  await Promise.all([lock.confirm(), lock.confirm()])
  await lock.confirm()
  t.same(calls, ['renew'])
})

t.test('a conflict is a loss only if a second look says so', async (t) => {
  const { lock, clock } = held(t, 'conflict', undefined, 'conflict', 'locked')
  clock.now = 2000
  await t.resolves(lock.confirm())
  clock.now = 4000
  await t.rejects(lock.confirm(), { code: 'locked' })
})

t.test('the last host releases it, and a loss that shows only then stops the next batch', async (t) => {
  const { lock, clock, calls, letGo, keep } = held(t, 'locked')
  await keep()()
  t.same(calls, [])
  clock.now = 2000
  await letGo()
  t.same(calls, ['renew', 'loss', 'release'])
  await t.rejects(lock.confirm(), { code: 'locked' })
})
