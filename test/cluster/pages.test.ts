// The pages in Chromium and the metrics in promtool. It needs no lab, only those programs, which `npm test` must do without.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import t from 'tap'
import { packagePath } from '#controller/model/paths.ts'
import { launchChromium, PHONE, scrollsSideways } from '../support/browser.ts'
import { nodemend } from '../support/cli.ts'
import { writeSampleCluster } from '../support/sample-cluster.ts'
import { edited, found, QUOTED, storeCheck, worker, workers } from '../support/sample-fleet.ts'
import { storeSampleHistory, useScratchState } from '../support/sample-history.ts'
import { startServing } from '../support/serving.ts'
import { scratch } from '../support/tree.ts'

const MARKUP = '</pre><img src=x onerror="document.title=1"><script>document.title=1</script>'

useScratchState(t)
const { repair, verdict } = storeSampleHistory({ words: `${MARKUP}${'wide'.repeat(60)}` })
const { url, stop } = await startServing()
const browser = await launchChromium()
t.teardown(() => Promise.all([browser.close(), stop()]))

/** `trouble` gathers the console's errors, and each request for anything but a page. */
async function open(t, address: string, options = {}) {
  const page = await browser.newPage(options)
  t.teardown(() => page.close())
  const trouble: string[] = []
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()))
  page.on('request', (request) => request.isNavigationRequest() || trouble.push(request.url()))
  await page.goto(address)
  return { page, trouble }
}

function promtool(args: string[], input?: string) {
  const { error, status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' })
  if (error) throw new Error("There is no promtool on PATH. Debian's package prometheus has it.", { cause: error })
  return status === 0 ? 'passed' : stdout + stderr
}

t.test('from the overview to a diff, and through the runs', async (t) => {
  const { page, trouble } = await open(t, url)
  t.match(await page.locator('h1').innerText(), /Drifted\s+1 drift, 1 finding/)
  t.equal(await page.locator('.chart a').count(), 56)
  const [bar, track] = await Promise.all(
    ['.meter span', '.meter'].map((part) => page.locator(`.lifetime ${part}`).first().boundingBox()),
  )
  t.equal(Math.round((bar.width / track.width) * 365 - 0.5), 28, 'the bar is as long as the days that are left')

  await page.getByRole('link', { name: 'drift: baseline' }).first().click()
  t.match(await page.locator('.entry:target .add').innerText(), `+${MARKUP}`)
  await page.getByRole('link', { name: 'purge-proxy-env' }).click()
  t.match(await page.locator('.task[open]').innerText(), /Edit the static pods[^]*21s[^]*name: https_proxy/)
  await page.getByText('Find out what each host is').click()
  t.ok(await page.getByText(MARKUP).isVisible())
  await page.getByRole('link', { name: 'Runs', exact: true }).click()
  await page.getByRole('link', { name: 'Older' }).click()
  t.equal(await page.locator('tbody tr').count(), 7)
  t.same(trouble, [])
})

t.test('each page fits a phone and follows the colour scheme', async (t) => {
  for (const path of ['', 'runs', `runs/${repair}`, `runs/${verdict.run}`]) {
    const { page } = await open(t, url + path, PHONE)
    t.notOk(await scrollsSideways(page), `/${path} needs no scrolling sideways`)
    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)))
    t.ok((await red()) > 200, 'light')
    await page.emulateMedia({ colorScheme: 'dark' })
    t.ok((await red()) < 50, 'dark')
  }
})

t.test("doctor's report is one file that needs nothing else", async (t) => {
  const dir = scratch(t)
  const { cp1 } = writeSampleCluster(dir, { workers: {}, env: { https_proxy: 'http://u:canary@proxy.example:3128' } })
  const host = ['-i', 'cp1,', '-e', `ansible_connection=local nodemend_root=${cp1}`]
  t.equal((await nodemend(['doctor', ...host, '--report', join(dir, 'r.html')])).status, 2)
  const { page, trouble } = await open(t, pathToFileURL(join(dir, 'r.html')).href)
  await page
    .getByRole('link', { name: /: proxy-env$/ })
    .first()
    .click()
  t.match(await page.locator('.entry:target').innerText(), 'nodemend run purge-proxy-env')
  t.notMatch(await page.content(), 'canary')
  t.same(trouble, [])
})

t.test('promtool accepts the metrics and the rules, and the rules fire', async (t) => {
  const metrics = await (await fetch(`${url}metrics`)).text()
  t.equal(promtool(['check', 'metrics'], metrics), 'passed')
  t.equal(promtool(['check', 'rules', packagePath('docs/alerts.yml')]), 'passed')

  // As if the sample's last check had been made at time 0, and none since.
  const began = Math.floor(Date.parse(verdict.time) / 1000)
  const series = [...metrics.matchAll(/^(nodemend.*) (\S+)$/gm)].map(([, name, value]) => ({
    series: name,
    values: `${name.includes('timestamp') ? Number(value) - began : value}+0x200`,
  }))
  const firing = (time: string, names: string[]) => ({
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: time,
    exp_samples: names.map((name) => ({ labels: `{alertname="Nodemend${name}"}`, value: 1 })),
  })
  const standing = ['Drift', 'Finding', 'CertificateExpiring']
  const expectations = [firing('5m', standing), firing('3h', [...standing, 'CheckOverdue'])]
  const tests = [{ interval: '1m', input_series: series, promql_expr_test: expectations }]
  const dir = scratch(t, { 'test.yml': JSON.stringify({ rule_files: [packagePath('docs/alerts.yml')], tests }) })
  t.equal(promtool(['test', 'rules', join(dir, 'test.yml')]), 'passed')
})

// Last, since it adds to the stored checks.
t.test('of 200 hosts, the three in trouble are on the first screen by their whole names', async (t) => {
  const troubled = [77, 120, 199].map(worker)
  const issues = [found(troubled[0]), edited(troubled[1]), edited(troubled[2])]
  storeCheck({ hosts: workers(200), issues })
  for (const options of [PHONE, { viewport: { width: 1280, height: 700 } }]) {
    const { page } = await open(t, `${url}watches/fleet`, options)
    t.notOk(await scrollsSideways(page))
    for (const text of [...troubled, 'kubelet keeps crashing']) {
      const { x, y, width, height } = await page.getByText(text).first().boundingBox()
      t.ok(x + width <= options.viewport.width && y + height <= options.viewport.height, text)
    }
    t.same(await page.locator('.evidence code').allInnerTexts(), QUOTED)
    t.notOk(await page.getByText(worker(200)).isVisible())
    await page.getByText('and 192 more').click()
    t.ok(await page.getByText(worker(200)).isVisible())
  }
})
