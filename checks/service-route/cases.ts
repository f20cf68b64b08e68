import { fail, wired } from '../../test/support/sample-network.ts'

const failing = (outcome, plant = (_hosts) => {}) =>
  wired((hosts) => {
    hosts.w1.dials.find(({ kind }) => kind === 'service').outcome = outcome
    hosts.w1.dnsQueries.servers[0].answer = 'ETIMEOUT'
    plant(hosts)
  })

const restartApi = (...planes) => {
  for (const { now, pods } of planes) pods.find(({ name }) => name === 'kube-apiserver').started = now - 20_000
}
const restartEveryApi = ({ cp1, cp2, cp3 }) => restartApi(cp1, cp2, cp3)

export const cases = {
  'the node has no rules': [failing('silent'), 'error service-route w1'],
  'it has no default route': [failing('unrouted'), 'warning service-route w1'],
  'it has just booted': [failing('silent', ({ w1 }) => (w1.isStarting = true)), 'note service-route w1'],
  'the API has just come back': [failing('refused', restartEveryApi), 'note service-route w1'],
  'the API has been back for long': [failing('refused'), 'error service-route w1'],
  'one API server of three has restarted': [failing('refused', ({ cp1 }) => restartApi(cp1)), 'error service-route w1'],
  'no rules, and the API has just come back': [failing('silent', restartEveryApi), 'error service-route w1'],
  'the API is down': [failing('silent', ({ cp1 }) => delete cp1.serviceAddons)],
  'an API server is out of reach': [
    failing('silent', ({ cp2, w1 }) => fail([w1], cp2, 6443)),
    'error unreachable-port w1',
  ],
  'a CNI serves Services to pods alone': [
    failing('silent', ({ cp1, w1 }) => ((cp1.serviceAddons.hasKubeProxy = false), (w1.cni = undefined))),
  ],
}
