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
