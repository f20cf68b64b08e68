// `node --import=tsx test/bench/pages.ts`: how long the pages take in Chromium with 10,000 stored runs.
import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { readHistory, watchPath } from '#controller/drift/store.ts'
import { readRun, runIds, runPath } from '#controller/store/history.ts'
import { LogWriter, writeStored } from '#lib/stored.ts'
import { launchChromium } from '../support/browser.ts'
import { storeSampleHistory } from '../support/sample-history.ts'
import { startServing } from '../support/serving.ts'

const RUNS = 10_000
const LOADS = 9

const state = (process.env.XDG_STATE_HOME = mkdtempSync(join(tmpdir(), 'nodemend-bench-')))
process.on('exit', () => rmSync(state, { recursive: true, force: true }))
const { verdict } = storeSampleHistory()
const { points } = readHistory(verdict.watch)
const history = new LogWriter(watchPath(verdict.watch, 'history.jsonl'), 1)
for (let index = runIds().length; index < RUNS; index++) {
  const point = points[index % points.length]
  const run = `20200101-000000-${index}-drift`
  cpSync(runPath(point.run), runPath(run), { recursive: true })
  writeStored(runPath(run, 'run.json'), 1, { ...readRun(point.run), id: run })
  history.append({ ...point, run })
}
history.close()

const page = await (await launchChromium()).newPage()
// A new browser takes its time over its first page, whatever that is.
await page.goto('data:text/html,<p>Ready')
const { url, stop } = await startServing()
console.log(`${runIds().length} stored runs; milliseconds from the request to the load event`)
for (const path of ['', 'runs', 'runs?outcome=changed']) {
  const times: number[] = []
  while (times.length <= LOADS) {
    await page.goto(url + path)
    times.push(Math.round(await page.evaluate(() => performance.getEntriesByType('navigation')[0].loadEventStart)))
  }
  const [first, ...later] = times
  console.log(`/${path}: first ${first}, then a median of ${later.sort((a, b) => a - b)[LOADS >> 1]}`)
}
await Promise.all([page.context().browser().close(), stop()])
