// change-node-ip with set_address on three control planes, each host with another network manager.
import t from 'tap'
import { ensureLab, install, inventory, manage, on, spoilLab, until } from '../lab/lab.ts'
import { becomesClean } from './doctoring.ts'
import * as moving from './moving.ts'
import { inSecondSubnet, move, movesOf, networkOf, rollBack, SUCCESS, whileWriting } from './setting-addresses.ts'

const OLD = await ensureLab('ha')
spoilLab()
const HOSTS = Object.keys(OLD)
const { toSecondSubnet, networks } = movesOf(OLD)
const PLANES = ['cp1', 'cp2', 'cp3']
const MANAGERS = { cp1: 'netplan', cp2: 'NetworkManager', cp3: 'ifupdown', w1: 'networkd' }
const SERVERS = PLANES.flatMap((host) => [OLD[host], inSecondSubnet(OLD[host])])
const witnessContainer = async () => (await moving.getJson('pod/witness')).status.containerStatuses[0]

async function rebootInTurn(hosts: string[]) {
  for (const host of hosts) {
    await moving.reboot(host)
    await until(() => moving.etcdctl('cp1', 'endpoint health --cluster 2>&1'), 180)
  }
}

for (const host of HOSTS) {
  await manage(host, MANAGERS[host])
  await until(() => moving.etcdctl('cp1', 'endpoint health --cluster 2>&1'), 180)
}
const before = await networks()

const uids = await moving.plantWitnesses()
const ids = (await moving.members()).map(({ ID }) => ID).sort()

await t.test('the whole cluster moves to another subnet', async (t) => {
  await install('cp1', 'cloud-init')
  const seed = '/var/lib/cloud/seed/nocloud'
  await on(
    'cp1',
    `mkdir -p ${seed}; touch ${seed}/user-data; echo 'instance-id: first' > ${seed}/meta-data; tail -n +2 /etc/netplan/01-lab.yaml > ${seed}/network-config`,
  )
  await on('cp1', 'cat > /etc/cloud/cloud.cfg.d/90-lab.cfg', {
    input:
      'datasource_list: [NoCloud]\ncloud_init_modules: []\ncloud_config_modules: []\ncloud_final_modules: []\npreserve_hostname: true\nsystem_info: {network: {renderers: [netplan], activators: []}}\n',
  })
  await on(
    'cp1',
    'rm /etc/netplan/01-lab.yaml; cloud-init init --local >/dev/null 2>&1; chmod 600 /etc/netplan/50-cloud-init.yaml',
  )
  before[0] = await networkOf('cp1')

  const variables = Object.fromEntries(HOSTS.map((host) => [host, toSecondSubnet(host)]))
  const { containerID } = await witnessContainer()
  const run = await whileWriting(t, SERVERS, () => move(variables))
  t.comment(`${run.seconds} s`)
  t.match(run, SUCCESS)
  t.match(
    run.said,
    /^ {2}cp2 ansible_host=10.213.1.12 [^]*ssh-keygen -f \S+ -R 10.213.0.12\n[^]*'10.213.1.12 ssh-ed25519 /m,
  )
  t.has(await witnessContainer(), { containerID, ready: true, restartCount: 0 }, 'a pod has kept running')
  await moving.assertAtHome(t, uids, PLANES, ['w1'])
  t.same((await moving.members()).map(({ ID }) => ID).sort(), ids, "etcd's members are the same ones")
  const moved = before.map((network) => network.replaceAll('10.213.0.', '10.213.1.'))
  t.same(await networks(), moved, 'only the address and the gateway have changed')
  t.match(
    await move(variables),
    { ...SUCCESS, changes: { length: 0 } },
    'a second run finds the hosts, and changes nothing',
  )

  await on('cp1', `echo 'instance-id: second' > ${seed}/meta-data`)
  await rebootInTurn(HOSTS)
  t.match(await on('cp1', 'cat /var/lib/cloud/data/instance-id'), 'second', 'cloud-init has run for a new instance')
  t.same(await networks(), moved, 'the addresses hold after a reboot')
})

await t.test('a rollback moves it back', async (t) => {
  const run = await whileWriting(t, SERVERS, rollBack)
  t.comment(`${run.seconds} s`)
  t.match(run, SUCCESS)
  t.same(await networks(), before)
  await moving.assertAtHome(t, uids, PLANES, ['w1'])
  await becomesClean(t, '-i', inventory)
})

await t.test('two hosts move within their subnet, and back', async (t) => {
  const run = await whileWriting(t, [...SERVERS, '10.213.0.112'], () =>
    move({ cp2: 'node_ip=10.213.0.112', cp3: 'node_ip=10.213.0.113' }),
  )
  t.match(run, SUCCESS)
  await moving.assertAtHome(t, uids, PLANES, ['w1'])
  t.match(await whileWriting(t, SERVERS, rollBack), SUCCESS)
  t.same(await networks(), before)
  await moving.assertAtHome(t, uids, PLANES, ['w1'])
})

await t.test('control planes that keep their old addresses move without set_address', async (t) => {
  for (const host of PLANES) await on(host, `ip addr add ${inSecondSubnet(OLD[host])}/24 dev eth0`)
  const variables = Object.fromEntries(PLANES.map((host) => [host, `node_ip=${inSecondSubnet(OLD[host])}`]))
  t.match(await whileWriting(t, SERVERS, () => move(variables, '-e', 'set_address=false')), SUCCESS)
  t.same(
    (await moving.members()).flatMap(({ peerURLs }) => peerURLs).sort(),
    PLANES.map((host) => `https://${inSecondSubnet(OLD[host])}:2380`),
  )
})
