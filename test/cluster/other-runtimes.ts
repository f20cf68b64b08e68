// The four main repairs, on a cluster whose hosts have another container runtime.
import { ensureLab, installKernel, kubectl, on } from '../lab/lab.ts'
import { get, repair } from './disruption.ts'
import { becomesClean } from './doctoring.ts'
import * as moving from './moving.ts'
import { reset } from './resetting.ts'

const PROXY = 'http://10.213.0.1:1023'
const SUCCESS = { status: 0, failure: /^$/ }
const logs = () => kubectl('-n', 'kube-system', 'logs', '--tail=1', '-l', 'k8s-app=kube-proxy')

export async function repairsOn(t, options: Parameters<typeof ensureLab>[1], reported: RegExp) {
  await ensureLab('single', { ...options, initEnv: `http_proxy=${PROXY} https_proxy=${PROXY} no_proxy=10.213.0.11` })
  t.match((await get('node', 'w1')).status.nodeInfo.containerRuntimeVersion, reported)

  await t.test('purge-proxy-env', async (t) => {
    await t.rejects(logs(), /proxyconnect tcp/, 'the fault is real')
    await moving.moveHosts({})
    await moving.repair(t, 'purge-proxy-env')
    await t.resolves(logs())
  })

  await t.test('doctor has nothing to say', (t) => becomesClean(t))

  await t.test('reboot-for-kernel', async (t) => {
    const releases = [await installKernel('w1'), await installKernel('cp1')]
    t.match(await repair('reboot-for-kernel', '', 'allow_downtime=true'), SUCCESS)
    t.same(
      [await on('w1', 'cat /proc/sys/kernel/osrelease'), await on('cp1', 'cat /proc/sys/kernel/osrelease')],
      releases,
    )
  })

  await t.test('reset-and-rejoin', async (t) => {
    await kubectl('label', 'node', 'w2', 'rack=7')
    const { uid } = (await get('node', 'w2')).metadata
    t.match(await reset('w2'), SUCCESS)
    const { metadata } = await get('node', 'w2')
    t.same([metadata.uid === uid, metadata.labels.rack], [false, '7'], 'a new Node has the old label')
  })

  await t.test('change-node-ip', async (t) => {
    const uids = await moving.plantWitnesses()
    await moving.moveHosts({ cp1: '10.213.0.111', w1: '10.213.0.121', w2: '10.213.0.122' })
    await moving.repair(t, 'change-node-ip')
    await moving.assertAtHome(t, uids, ['cp1'], ['w1', 'w2'])
  })
}
