// The manual's recipe for a dead node, on a lab with three control planes. Each scenario spoils the lab.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { packagePath } from '#controller/model/paths.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import { kubectl, nodemend, on, spoilLab, tryOn, until } from '../lab/lab.ts'
import { get } from './disruption.ts'
import { members, movedInventory, moveHosts } from './moving.ts'

const MANUAL = readFileSync(packagePath('docs/repairs/reset-and-rejoin.md'), 'utf8')
const RECIPE = /## A dead node\n[^]*?```sh\n([^]*?)\n```/.exec(MANUAL)[1].split('\n')
/** An API server that lists the dead member goes on sending it a share of its requests for a while. */
const SERVES_STEADILY = `for kind in nodes secrets configmaps leases daemonsets {mutating,validating}webhookconfigurations; do
  kubectl --kubeconfig /etc/kubernetes/admin.conf --server https://$(hostname):6443 --request-timeout=4s get -A $kind,$kind,$kind >/dev/null || exit
done; echo steady`

const nodeNames = async () => (await get('nodes')).items.map(({ metadata }) => metadata.name)
const readiness = async (host) =>
  (await get('node', host)).status.conditions.find(({ type }) => type === 'Ready').status

export async function removesDeadWorker(t) {
  const { diagnose, preview, remove, diagnoseTheRest } = await recipeFor(t, 'w1')
  t.match(await remove(), { status: 1, text: /w1 is not gone: it answers over SSH/ })
  await switchOff('w1')
  t.match(await remove(), { status: 1, text: /w1 is not gone: its Node w1 is Ready/ })
  // What the controller manager would write after most of a minute. The scenario of the control plane waits for it.
  const silent = { type: 'Ready', status: 'Unknown', message: 'Kubelet stopped posting node status.' }
  await kubectl(
    'patch',
    'node',
    'w1',
    '--subresource=status',
    '-p',
    JSON.stringify({ status: { conditions: [silent] } }),
  )

  const command = /nodemend run reset-and-rejoin -i \S+ --limit w1 -e rejoin=false -e host_is_gone=true/
  t.match(await diagnose(), { status: 3, text: command }, 'doctor prints the command')
  t.match(await preview(), { status: 0, text: /delete .*w1/ })
  t.ok((await nodeNames()).includes('w1'), 'a check deletes nothing')
  t.match(await remove(), { status: 0, text: /Plan: 1 change on 1 host/ })
  t.same(await nodeNames(), ['cp1', 'cp2', 'cp3'])
  t.match(await remove(), { status: 0, text: /Plan: nothing to change/ }, 'a second run changes nothing')
  // Three control planes on two cores are slow now and then, and doctor rightly warns of that.
  const unhurried = async () => diagnoseTheRest().then((seen) => !/warning \S+ is slow/.test(seen.text) && seen)
  t.match(await until(unhurried, 60), { status: 0, text: /No fault found/ })
}

/** `looseEnd` is what the run must leave to the operator in this layout. */
export async function removesDeadControlPlane(t, looseEnd: RegExp) {
  const { diagnose, preview, remove } = await recipeFor(t, 'cp3')
  unplug('cp3')
  await until(async () => (await readiness('cp3')) === 'Unknown', 180)
  for (const host of ['cp1', 'cp2']) await until(() => on(host, SERVES_STEADILY), 180)

  t.match(await diagnose(), { status: 3, text: /--limit cp3 -e rejoin=false -e host_is_gone=true/ })
  t.match(await preview(), { status: 0, text: /by a snapshot[^]*remove etcd member[^]*delete .*cp3/ })
  t.equal((await members()).length, 3, 'a check removes nothing')
  t.match(await remove(), { status: 0, text: looseEnd })
  t.same((await members()).map(({ name }) => name.at(-1)).sort(), ['1', '2'])
  t.notOk((await nodeNames()).includes('cp3'))
  const copies = await Promise.all(['cp1', 'cp2'].map((host) => on(host, 'ls /var/lib/nodemend/etcd || true')))
  t.match(copies.join(), /with-cp3\.db/)
  t.equal(await kubectl('-n', 'kube-system', 'get', 'lease', 'nodemend-disruption', '-o=jsonpath={.spec}'), '{}')
  t.match(await remove(), { status: 0, text: /Plan: nothing to change/ }, 'a second run changes nothing')
}

/** The recipe's commands as they are printed, for this host and the lab's inventory. */
async function recipeFor(t, host: string) {
  spoilLab()
  await moveHosts({})
  const [diagnose, preview, remove, diagnoseTheRest] = RECIPE.map((line) => async () => {
    const words = splitShellWords(line.replace(/ +#.*/, '').replace('w1', host).replace('hosts.ini', movedInventory))
    const { status, stdout, stderr } = await nodemend([...words.slice(1), ...(words[1] === 'run' ? ['--yes'] : [])])
    t.comment(`$ ${words.join(' ')}\n${stdout}${stderr}`)
    return { status, text: stdout + stderr }
  })
  return { diagnose, preview, remove, diagnoseTheRest }
}

/** The lab keeps its address, so connections are refused at once. An unplugged host makes each of them wait. */
async function switchOff(host: string): Promise<void> {
  await tryOn(host, 'systemctl poweroff --force')
  await until(async () => (await tryOn(host, 'true')).status !== 0)
}

function unplug(host: string): void {
  execFileSync('ip', ['-n', `lab-${host}`, 'link', 'set', 'eth0', 'down'])
}
