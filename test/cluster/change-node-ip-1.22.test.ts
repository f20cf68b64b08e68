import t from 'tap'
import { ensureLab, kubectl, on, spoilLab } from '../lab/lab.ts'
import * as moving from './moving.ts'

await ensureLab('single', { version: '1.22.4' })
spoilLab()
const uids = await moving.plantWitnesses()

await t.test('all three nodes move, on Kubernetes 1.22', async (t) => {
  await moving.moveHosts({ cp1: '10.213.0.111', w1: '10.213.0.121', w2: '10.213.0.122' })
  await moving.repair(t, 'change-node-ip')
  await moving.assertAtHome(t, uids, ['cp1'], ['w1', 'w2'])
  await moving.assertFreshWorkerJoins(t, 'w3', '10.213.0.123')
  await moving.assertSurvivesRenewalAndReboot(t, ['cp1'])
})

await t.test('the endpoint moves to a name', async (t) => {
  for (const host of ['cp1', 'w1', 'w2']) await on(host, 'echo "10.213.0.111 api.example" >> /etc/hosts')
  await moving.repair(t, 'change-node-ip', '-e', 'control_plane_endpoint=api.example')
  await moving.assertAtHome(t, uids, ['cp1'], ['w1', 'w2'])
  t.match(await on('w1', 'cat /etc/kubernetes/kubelet.conf'), 'server: https://api.example:6443')
  t.match(await on('cp1', 'cat /etc/kubernetes/scheduler.conf'), 'server: https://10.213.0.111:6443')
  t.match(await kubectl('-n', 'kube-public', 'get', 'cm', 'cluster-info', '-o', 'yaml'), 'https://api.example:6443')
})
