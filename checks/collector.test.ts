import t from 'tap'
import { timed } from './collector.ts'

t.test('a slow answer is timed again until one is quick, or the time is up', async (t) => {
  const millisecondsOf = async (...durations) => {
    let now = 0
    const restore = t.capture(Date, 'now', () => now).restore
    const { milliseconds } = await timed(async () => ((now += durations.shift()), true))
    restore()
    return milliseconds
  }
  t.equal(await millisecondsOf(1300, 1200, 40), 40, 'a busy moment')
  t.equal(await millisecondsOf(1600, 1500, 40), 1500, 'a slow server')
  t.equal(await millisecondsOf(3500, 40), 40)
})

t.test('a probe that fails while the agent itself is busy is made again', async (t) => {
  const healthAfter = async (idle) => {
    const clock = { now: 0, idle: 1 }
    const captures = [
      t.capture(Date, 'now', () => clock.now),
      t.capture(performance, 'eventLoopUtilization', () => clock),
    ]
    const late = () => (Object.assign(clock, { now: 4000, idle }), 'no answer in 4 s')
    const { health } = await timed(async () => (clock.now === 0 ? late() : true))
    for (const { restore } of captures) restore()
    return health
  }
  t.equal(await healthAfter(300), true)
  t.equal(await healthAfter(3500), 'no answer in 4 s', 'a server that hangs')
})
