// The scenarios that the labs spray and vip share. Each begins and ends with a healthy cluster.
import { addressOf, ensureLab, installKernel, kubectl, on, removeKernel, spoilLab, until } from '../lab/lab.ts'
import { get, repair } from './disruption.ts'
import * as moving from './moving.ts'

export const PLANES = ['cp1', 'cp2', 'cp3']
const HOSTS = [...PLANES, 'w1']
const PROXY = 'http://10.213.0.1:1023'

/** `settings` are the files of etcd and the balancers. `shared` gives the addresses that every host's certificates name. */
export const SPRAY = {
  settings: ['/etc/etcd.env', '/etc/nginx/nginx.conf'],
  shared: () => Promise.all(PLANES.map(addressOf)),
}
export const VIP = {
  settings: ['/etc/haproxy/haproxy.cfg', '/etc/keepalived/keepalived.conf'],
  shared: () => ['10.213.0.100'],
}
export const EVERY_HOST = { cp1: '10.213.0.111', cp2: '10.213.0.112', cp3: '10.213.0.113', w1: '10.213.0.121' }

const logs = () => kubectl('-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy')
const onEach = (hosts, command) => Promise.all(hosts.map((host) => on(host, command)))
const bootIds = () => onEach(HOSTS, 'cat /proc/sys/kernel/random/boot_id')
const everyMemberHealthy = () => until(() => moving.etcdctl('cp1', 'endpoint health --cluster 2>&1'))
const resultsOf = ({ events }, name) => events.filter(({ type, module }) => type === 'result' && module === name)

/** As it is after `kubeadm init` in a shell with a proxy, which only the control planes' addresses are exempt from. */
export function labWithProxy(kind) {
  const exempt = ['11', '12', '13', '100'].map((last) => `10.213.0.${last}`).join()
  return ensureLab(kind, { initEnv: `http_proxy=${PROXY} https_proxy=${PROXY} no_proxy=${exempt}` })
}

export async function purgesTheProxy(t) {
  await t.rejects(logs(), /proxyconnect tcp/, 'the fault is real')
  const run = await repair('purge-proxy-env', '')
  t.match(run, { status: 0, failure: /^$/ })
  await t.resolves(logs())
  for (const environment of await onEach(PLANES, 'cat /proc/$(pgrep -nx kube-apiserver)/environ'))
    t.notMatch(environment, /_proxy=/i)
  t.match(await repair('purge-proxy-env', ''), { status: 0, changes: { length: 0 } }, 'a second run changes nothing')
}

/** `stop` and `start` are commands for cp3's member. The scenarios in resetting.ts do the same for a reset. */
export async function refusesWithMemberDown(t, { stop, start }) {
  const release = await installKernel('cp2')
  await on('cp3', stop)
  const processes = () => onEach(['cp1', 'cp2'], 'cat /proc/sys/kernel/random/boot_id; pgrep -x etcd')
  const before = await processes()
  const refused = { status: 1, failure: /member (?:cp|etcd)3 is not healthy/, changes: { length: 0 } }
  t.match(await repair('reboot-for-kernel', ''), refused, 'reboot-for-kernel')
  t.match(await repair('reboot-for-kernel', '', 'allow_downtime=true'), refused, 'even with allow_downtime')
  t.match(await repair('restart-control-plane', '--limit cp2'), refused, 'restart-control-plane')
  await on('cp2', 'ip addr add 10.213.0.62/24 dev eth0')
  t.match(await repair('change-node-ip', '--limit cp2', 'node_ip=10.213.0.62'), refused, 'change-node-ip')
  await on('cp2', 'ip addr del 10.213.0.62/24 dev eth0')
  t.same(await processes(), before, 'the other members were never stopped')
  await removeKernel('cp2', release)
  await on('cp3', start)
  await everyMemberHealthy()
  await until(() => on('cp3', 'curl -fsk https://127.0.0.1:6443/readyz'))
}

export async function rebootsEveryHost(t) {
  for (const host of HOSTS) await installKernel(host)
  const before = await bootIds()
  const run = await repair('reboot-for-kernel', '', 'batch=100%')
  t.match(run, { status: 0, failure: /^$/ })
  t.ok(
    (await bootIds()).every((id, index) => id !== before[index]),
    'every host has booted',
  )
  const steps = run.events.filter(
    ({ type, module, status }) =>
      type === 'result' && ['reboot', 'verify_boot'].includes(module) && status !== 'skipped',
  )
  t.same(
    steps.map(({ host }) => host),
    ['w1', ...PLANES].flatMap((host) => [host, host]),
    'each is back before the next goes',
  )
  t.same(
    (await get('nodes')).items.filter(({ spec }) => spec.unschedulable),
    [],
    'no cordon is left',
  )
  t.match(await repair('reboot-for-kernel', ''), { status: 0, changes: { length: 0 } }, 'a second run changes nothing')
}

/** It spoils the lab. */
export async function moves(t, addresses, { settings, shared }) {
  spoilLab()
  const memberIds = async () => (await moving.members()).map(({ name, ID }) => `${name} ${ID}`).sort()
  const [uids, ids] = [await moving.plantWitnesses(), await memberIds()]
  const old = await Promise.all(Object.keys(addresses).map(addressOf))
  await moving.moveHosts(addresses)
  const run = await moving.repair(t, 'change-node-ip')
  await moving.assertAtHome(t, uids, PLANES, ['w1'], await shared())
  t.same(await memberIds(), ids, "etcd's members are the same ones")

  const gone = old.filter((address) => !Object.values(addresses).includes(address))
  for (const host of gone.length > 0 ? HOSTS : []) {
    const found = await on(host, `grep -rlwF ${gone.map((address) => `-e ${address}`).join(' ')} /etc || true`)
    const stale = found.split('\n').filter(Boolean)
    const { leftovers } = resultsOf(run, 'address_leftovers').find((event) => event.host === host).result
    t.same(leftovers.map(({ place }) => place).sort(), stale.sort(), `what is left on ${host} is listed`)
    t.same(
      stale.filter((path) => settings.includes(path)),
      [],
      'and is no setting of etcd or a balancer',
    )
  }
}
