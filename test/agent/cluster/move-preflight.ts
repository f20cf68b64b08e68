import t from 'tap'
import { checkAddressChange } from '#modules/kubeadm/addresses/check-address-change/plan.ts'
import { behindVip, ETCD_HOSTS, kubespray, PLANES, VIP } from '../../support/sample-layouts.ts'
import { hostWith } from './fake-cluster.ts'

/** cp1 has moved to `to`, and reaches the `answering` addresses. */
async function check(t, files, to, answering = []) {
  const pairs = [{ node: 'cp1', from: PLANES.cp1, to, controlPlane: true, lost: true }]
  const network = () => ({
    addresses: () => [{ address: to, prefix: 24, interface: 'eth0' }],
    canConnect: async (address) => answering.includes(address),
  })
  const mapping = { id: '1', pairs, earlier: [], bridge: false, takeover: false, stage: 'begun' }
  return checkAddressChange({ mapping }, { ...(await hostWith(t, files)), live: true, network })
}

t.test('an etcd outside the run must still have its majority', async (t) => {
  const { cp1 } = kubespray({ members: ETCD_HOSTS })
  t.same(await check(t, cp1, '192.0.2.51', [ETCD_HOSTS.e1, ETCD_HOSTS.e2]), { warnings: [] })
  await t.rejects(
    check(t, cp1, '192.0.2.51', [ETCD_HOSTS.e1]),
    /does not answer at https:..192.0.2.32:2379, https:..192.0.2.33:2379/,
  )
})

t.test('a VIP that has stayed behind in the old network is pointed out', async (t) => {
  const { cp1 } = behindVip()
  t.same((await check(t, cp1, '192.0.2.51')).warnings, [])
  t.match((await check(t, cp1, '198.51.100.11')).warnings, [`The VIP ${VIP} is in none of this host's networks`])
})
