// The pages of real hosts, read through the server in Chromium, on a phone's screen.
import { writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import t from 'tap'
import { splitShellWords } from '#lib/shell-words.ts'
import { anyLab, controllerEnv, inventory, nodemend, on, scratch } from '../lab/lab.ts'
import { launchChromium, PHONE, scrollsSideways } from '../support/browser.ts'
import { startServing } from '../support/serving.ts'

const STRAY = '/etc/kubernetes/manifests/kube-scheduler.yaml.bak'
const NOTES = '/etc/cni/notes'

await anyLab()
process.env.XDG_STATE_HOME = controllerEnv.XDG_STATE_HOME
const [{ url, stop }, browser] = await Promise.all([startServing(), launchChromium()])
t.teardown(() => Promise.all([browser.close(), stop(), on('cp1', `rm -f ${STRAY}`), on('w1', `rm -f ${NOTES}`)]))
const page = await browser.newPage(PHONE)

const textOf = async (selector: string) => (await page.locator(selector).first().innerText()).replace(/\s+/g, ' ')

/** From the inventory's folder, as people do. Gives the run's id and the terminal's text. */
async function command(...args: string[]) {
  const { stdout } = await nodemend([...args, '-i', basename(inventory)], { cwd: dirname(inventory) })
  return { stdout, run: / · run (\S+)/.exec(stdout)?.[1] }
}

async function visit(t, path: string): Promise<string> {
  await page.goto(url + path)
  t.notOk(await scrollsSideways(page), `/${path} fits the screen`)
  return textOf('h1')
}

t.test('an edit is on the overview until it is gone, also after a check with --limit', async (t) => {
  await command('drift', '--record')
  await on('w1', `echo hello > ${NOTES}`)
  await command('drift', '--limit', 'w1')
  t.match(await visit(t, ''), 'Drifted 1 drift')
  t.match(await textOf('#attention'), `${NOTES} was added baseline w1 since`)

  await on('w1', `rm ${NOTES}`)
  const { stdout } = await command('drift')
  t.same([await visit(t, ''), /✓ In sync/.test(stdout)], ['In sync', true], stdout)
  t.match(await textOf('.tabs'), 'limited to w1 Superseded')
  t.match(await textOf('#certificates'), /\.(?:crt|conf|pem) \d{4}-\d\d-\d\d \d+ days/)
})

t.test("doctor's page says what the terminal says, and its command runs from any folder", async (t) => {
  await on('cp1', `cp -p ${STRAY.replace('.bak', '')} ${STRAY}`)
  const { stdout, run } = await command('doctor')
  t.equal(await visit(t, `runs/${run}`), `Findings ${/✗ Found: (.*?) · /.exec(stdout)[1]}`)
  t.match(
    await textOf('.entry'),
    /^error Two manifests define kube-scheduler.* stray-manifest cp1 Evidence .* Explains /,
  )
  for (const line of await page.locator('.entry').first().locator('dd code, dd p, dd pre').allInnerTexts())
    t.match(stdout.replace(/\s+/g, ' '), line)
  t.match(await textOf('#hosts'), /cp1 control plane.* error: stray-manifest.* w1 .*worker no fault found/)

  const [, ...args] = splitShellWords(await textOf('.command'))
  t.match(await nodemend([...args, '--check'], { cwd: '/' }), { status: 0, stdout: STRAY })
  await on('cp1', `rm ${STRAY}`)
})

t.test('a dry run that fails, and a failed run that is rolled back', async (t) => {
  const tasks = [
    { name: 'Leave a note', copy: { dest: NOTES, content: 'hello\n' } },
    { name: 'Give up', fail: { msg: 'w1 is not ready' } },
  ]
  const playbook = join(scratch, 'site.yml')
  writeFileSync(playbook, JSON.stringify([{ hosts: 'w1', gather_facts: false, tasks }]))
  const dry = await command('run', playbook, '--check', '--diff')
  t.equal(await visit(t, `runs/${dry.run}`), 'Dry run, failed 1 host failed, 1 host would change')
  t.equal(await textOf('#failures'), 'What failed Give up failed w1 w1 is not ready')
  t.match(await textOf('.task'), `would change w1 write ${NOTES}`)

  const { run } = await command('run', playbook)
  await command('rollback', run, '--yes')
  t.equal(await visit(t, `runs/${run}`), 'Failed, rolled back 1 host failed, 1 host changed')
  t.notMatch(await textOf('main'), 'resume')
  await visit(t, 'runs')
  await page.getByRole('link', { name: 'Failed', exact: true }).click()
  t.same(await page.locator('tbody .badge').allInnerTexts(), ['Failed, rolled back', 'Dry run, failed'])
})
