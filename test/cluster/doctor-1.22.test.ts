import t from 'tap'
import { ensureLab, installKernel, move, on, spoilLab, tryOn, until, writeInventory } from '../lab/lab.ts'
import { get } from './disruption.ts'
import { becomesClean, doctor, NEW_TOKEN_KEY, runFix, showDoctor } from './doctoring.ts'

const hosts = Object.keys(await ensureLab('single', { version: '1.22.4' }))
spoilLab()

/** The API's answer to the token in the default service account's Secret. */
async function answerToToken() {
  const token = atob((await get('secrets')).items[0].data.token)
  return on('cp1', `curl -sk -o /dev/null -w '%{http_code}' -H @- https://127.0.0.1:6443/api`, {
    input: `Authorization: Bearer ${token}`,
  })
}

t.test('a healthy cluster is clean', (t) => becomesClean(t))

t.test('stale token Secrets', async (t) => {
  await on('cp1', `${NEW_TOKEN_KEY}; kill -KILL $(pidof kube-apiserver kube-controller-manager)`)
  await until(async () => (await answerToToken()) === '401')
  const seen = await showDoctor(t, '--explain', 'Failed to retrieve node info: Unauthorized')
  t.same(seen.causes, ['stale-token cp1', 'stale-token w1', 'stale-token w2'])
  t.match(seen.find('stale-token').evidence.join('\n'), /\d+ Secrets with one/)
  await runFix(t, seen.find('stale-token'))
  t.equal(await answerToToken(), '200')
  await becomesClean(t)
})

t.test('a kernel that waits', async (t) => {
  await installKernel('w2')
  const seen = await showDoctor(t)
  t.same(seen.causes, ['kernel-pending w2'])
  t.equal((await doctor('--fix', '--yes')).status, 2, '--fix does not reboot')
  await runFix(t, seen.find('kernel-pending'))
  await becomesClean(t)
})

t.test('the control plane has a new address', async (t) => {
  await move('cp1', '10.213.0.50')
  await tryOn('cp1', 'systemctl reboot')
  await until(() => on('cp1', 'ls /var/log/pods/*etcd*/etcd/1.log'))
  const inventory = await writeInventory(hosts)
  const seen = await showDoctor(t, '-i', inventory)
  t.same(seen.causes, ['stale-address cp1'], 'all that is down has one cause')
  await runFix(t, seen.find('stale-address'))
  await becomesClean(t, '-i', inventory)
})
