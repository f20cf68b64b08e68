import t from 'tap'
import { planFixes } from '#controller/doctor/fix-plan.ts'
import { ADDRESSES, CHECKS, DAY, findingsAfter, set } from '../../test/support/sample-facts.ts'
import { VIP } from '../../test/support/sample-layouts.ts'

const loseLease = (node, restarts) => set(node.pods[3], { restarts, lostLease: node.now - 60_000 })

export const cases = {
  'a worker is cut off': [({ w1 }) => (w1.addresses.servers[0].answers = false), 'error control-plane-health w1'],
  'a slow etcd explains a slow API': [
    ({ cp1 }) => (cp1.etcd.milliseconds = cp1.api.milliseconds = 2000),
    'warning control-plane-health cp1',
  ],
  'one lost lease': [({ cp1 }) => loseLease(cp1, 1), 'note control-plane-health cp1'],
  'leases that keep timing out': [({ cp1 }) => loseLease(cp1, 30), 'warning control-plane-health cp1'],
  'one lost for a restart of the API': [({ cp1 }) => (loseLease(cp1, 30), (cp1.pods[1].started = cp1.now - 50_000))],
  'a candidate that has just started': [
    ({ cp1, cp2 }) => {
      cp1.cluster.leases.push({ name: 'kube-scheduler', renewed: cp1.now - DAY })
      cp2.pods[3].started = cp2.now - 10_000
    },
  ],
  'no leader': [
    ({ cp1 }) => cp1.cluster.leases.push({ name: 'kube-scheduler', renewed: cp1.now - DAY }),
    'error control-plane-health cp1',
  ],
}

export const layoutCases = {
  'two hosts hold the VIP': [
    'vip',
    ({ cp1, cp2 }) => [cp1, cp2].forEach(({ held }) => held.push(VIP)),
    `warning cp1: Several hosts hold the VIP ${VIP}`,
    `warning cp2: Several hosts hold the VIP ${VIP}`,
  ],
}

t.test('what the API knows of a host that cannot be reached', async (t) => {
  const said = (status, more) => {
    const ready = { status, message: 'as kubelet says', lastTransitionTime: '2025-01-02T03:04:05Z' }
    const lost = [{ host: 'far', aliases: ['far', ADDRESSES.w1], silent: true, ...more }]
    return findingsAfter((nodes) => delete nodes.w1 && set(nodes.cp1.cluster.nodes[3], { ready }), { lost }).findings
  }
  const fix = 'nodemend run reset-and-rejoin -i hosts.ini --limit far -e rejoin=false -e host_is_gone=true'
  const evidence = ['the Node w1 is a worker at 192.0.2.21', 'Unknown since 2025-01-02T03:04:05Z: as kubelet says']
  t.match(said('Unknown'), [{ host: 'far', severity: 'error', evidence, fix }])
  t.same(planFixes(said('Unknown'), CHECKS).steps, [], '--fix removes no node')
  t.match(said('True'), [{ severity: 'note', message: /its Node is Ready/, fix: undefined }])
  t.match(said('False'), [{ severity: 'error', fix: undefined }])
  t.match(said('Unknown', { silent: false }), [{ severity: 'error', fix: undefined }], 'it refuses the login')
  t.match(said('Unknown', { aliases: ['far'] }), [{ severity: 'note', message: /has no Node/ }])
})
