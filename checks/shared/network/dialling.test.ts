import t from 'tap'
import { Dialling } from '#controller/doctor/dialling.ts'
import { inParallel } from '#lib/parallel.ts'
import { portsOf } from '../../../test/support/sample-network.ts'

const FORKS = 10

/** Has a fleet with three control planes dial. The hosts in `lost` do not answer. */
async function dialFleet(size, lost = []) {
  const hosts = Array.from({ length: size }, (_, index) => `h${index}`)
  const dialling = new Dialling(hosts, FORKS)
  const [sent, load] = [new Map(), { now: 0, most: 0 }]
  const clientOf = (host, index) => ({
    async read() {
      if (lost.includes(host)) throw new Error('unreachable')
      const role = index < 3 ? 'control-plane' : 'worker'
      return { role, ports: portsOf(role, `10.0.${index >> 8}.${index & 255}`), missing: {} }
    },
    async readAtOnce(_step, { targets }) {
      load.most = Math.max(load.most, ++load.now)
      await new Promise(setImmediate)
      load.now--
      sent.set(host, targets)
      return { dials: targets, missing: {} }
    },
  })
  await inParallel([...hosts.entries()], FORKS, async ([index, host]) => {
    await dialling.around(host, clientOf(host, index), async () => {}).catch(() => {})
  })
  const counts = [...sent.values()].map(({ length }) => length)
  return { sent, dialling, probes: counts.reduce((a, b) => a + b), longest: Math.max(...counts), atOnce: load.most }
}

t.test('probes grow with the number of hosts, and what a host is sent does not grow', async (t) => {
  const [small, large] = [await dialFleet(50), await dialFleet(500)]
  t.same([small.probes, large.probes], [360, 3060], 'six for each further worker')
  t.same([small.longest, large.longest], [26, 26])
  t.equal(large.atOnce, FORKS)
  const kubelets = [...large.sent.values()].flat().filter(({ kind }) => kind === 'kubelet')
  t.equal(new Set(kubelets.map(({ address }) => address)).size, 500, 'somebody dials each')
})

t.test('the others dial although the last host is lost', async (t) => {
  const { sent, dialling } = await dialFleet(5, ['h4'])
  t.same([...sent.keys()], ['h0', 'h1', 'h2', 'h3'])
  t.match(dialling.addTo({ host: 'h3', missing: {} }), { ports: { address: '10.0.0.3' }, dials: sent.get('h3') })
})
