import { isIP } from 'node:net'
import { defineCheck, plainWord, type ClusterFacts, type Draft } from '#controller/doctor/check.ts'
import { unique } from '#lib/data.ts'
import { addressesOf, hasLost, serversOf, vipsOf } from '../shared/addresses/owners.ts'
import { WRONG_NAME } from '../shared/errors.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'cert-san',
  finds: 'a certificate of the API server or etcd that lacks its address, or the endpoint that clients use',
  after: ['cert-expiry'],
  explains: [{ ...WRONG_NAME, rank: 2, cause: 'the certificate lacks the name that clients use' }],
  repairs: { 'add-cert-sans': { fixOrder: 50 }, ...sharedRepairs('change-node-ip') },
  needs: ['pki', 'addresses'],
  uses: ['held', 'cluster'],
  evaluate: (node, facts) =>
    (node.pki?.certificates ?? []).flatMap(({ path, names, served }): Draft[] => {
      if (!served) return []
      const lacks = (name: string) => !names.some((each) => covers(each.toLowerCase(), name.toLowerCase()))
      const draft = (name: string) => ({
        subject: `${path} ${name}`,
        severity: 'error' as const,
        message: `The certificate of ${served.by} lacks ${name}`,
        evidence: [`${path} is valid for ${names.join(', ')}`],
        symptoms: [`"x509: certificate is valid for ..., not ${name}"`],
      })
      const own = served.at.filter((address) => !hasLost(node, address) && lacks(address))
      const shared = served.by === 'kube-apiserver' ? endpoints(facts).filter(lacks) : []
      const sans = shared.map(plainWord).join(',')
      return [
        ...own.map((address) => ({ ...draft(address), repair: { playbook: 'change-node-ip' }, breaks: [served.by] })),
        ...shared.map((name) => ({ ...draft(name), repair: { playbook: 'add-cert-sans', vars: { sans } } })),
      ]
    }),
})

/** The names and addresses that lead to any control plane, and not to one alone. */
function endpoints(facts: ClusterFacts): string[] {
  const ofOne = facts.planes.flatMap((plane) => [plane.name, ...addressesOf(plane)])
  // With --limit, the address of a control plane that was left out must not pass for a VIP.
  const ofNodes = (facts.cluster?.nodes ?? []).flatMap(({ name, addresses }) => [name, ...addresses])
  const mayBeShared = (name: string) =>
    !ofOne.includes(name) &&
    !ofNodes.includes(name) &&
    (facts.cluster !== undefined || !isIP(name) || vipsOf(facts.nodes).includes(name))
  const used = serversOf(facts).filter(({ answers }) => answers !== false)
  return unique(used.map(({ address }) => address)).filter(mayBeShared)
}

function covers(pattern: string, name: string): boolean {
  return pattern === name || (!isIP(name) && pattern === name.replace(/^[^.]+/, '*'))
}
