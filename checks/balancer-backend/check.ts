import { defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { addressBehind, endpointText } from '../shared/addresses/owners.ts'
import { API_EOF } from '../shared/network/errors.ts'
import { apiAt, OUTCOMES } from '../shared/dials/attempts.ts'
import { apiPortOf, hostBehind } from '../shared/network/backends.ts'

export default defineCheck({
  id: 'balancer-backend',
  finds: "a backend of a balancer that does not answer when it is dialled from the balancer's host",
  after: ['control-plane-health'],
  explains: [{ ...API_EOF, rank: 1, cause: 'the balancer reaches no API server' }],
  needs: ['addresses', 'ports'],
  uses: ['dials'],
  evaluate: (node, facts) =>
    (node.addresses?.backends ?? []).flatMap((pool) =>
      pool.flatMap((backend): Draft | [] => {
        if (backend.answers !== false) return []
        const [host, address] = [
          hostBehind(node, backend, facts),
          addressBehind(node, backend.address) ?? backend.address,
        ]
        // stale-address tells of one that is no control plane, balancer-config of a wrong port, and a lost host is told anyway.
        const isTold = host
          ? host.role !== 'control-plane' || (apiPortOf(host) ?? backend.port) !== backend.port
          : facts.planes.length > 0 || facts.lost.some(({ aliases }) => aliases.includes(address))
        if (isTold) return []
        const outcome = node.dials?.find((dial) => dial.address === address && dial.port === backend.port)?.outcome
        const isCutOff = pool.every(({ answers }) => answers === false)
        return {
          subject: `${backend.place} ${endpointText(backend)}`,
          severity: isCutOff ? 'error' : 'warning',
          message: `A balancer cannot reach its backend ${host?.host ?? endpointText(backend)}`,
          evidence: [
            `${backend.place} names ${endpointText(backend)}, and ${OUTCOMES[outcome === 'open' ? 'failed' : (outcome ?? 'failed')]}`,
          ],
          symptoms: [isCutOff ? 'whatever goes through it has no API' : 'it has one API server less to fall back on'],
          advice: host ? `Look at the API server on ${host.host}.` : 'Run doctor on the control planes too.',
          followsAnywhere: [apiAt(address), 'kube-apiserver', PART.storage],
        }
      }),
    ),
})
