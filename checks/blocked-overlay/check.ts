import { defineCheck, PART, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { groupBy, unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { DNS_TIMEOUT } from '../shared/network/errors.ts'
import { adviceFor, describe } from '../shared/firewall/advice.ts'
import { byRuleOn, ruleKey } from '../shared/firewall/flows.ts'
import { POD_NETWORK } from '../shared/network/fleet.ts'
import { blockedCarriers, type Blocked } from './carriers.ts'

export default defineCheck({
  id: 'blocked-overlay',
  finds: "the firewall rule that blocks the CNI's VXLAN, Geneve, WireGuard, IPIP or BGP between nodes",
  after: ['bind-address'],
  before: ['pending-restart'],
  explains: [{ ...DNS_TIMEOUT, rank: 1, cause: "a firewall blocks the overlay's port" }],
  needs: ['ports', 'podLinks', 'firewall'],
  uses: ['dnsQueries', 'cni'],
  evaluate: (node, facts) =>
    byRuleOn(node, blockedCarriers(facts))
      .flatMap((ofRule) => groupBy(ofRule, ({ carrier }) => carrier))
      .flatMap(draftOf),
})

function draftOf(all: Blocked[]): Draft | [] {
  const certain = all.filter(({ obstacle }) => !obstacle.doubt)
  // Nothing can be dialled to settle a doubt, so it is worth a word only where pods' traffic does fail.
  const lacksDns = (node: NodeFacts) => node.dnsQueries?.servers.some(({ answer }) => answer === 'ETIMEOUT')
  const blocked = certain.length > 0 ? certain : all.filter(({ from, to }) => lacksDns(from) || lacksDns(to))
  if (blocked.length === 0) return []
  const { carrier, device, obstacle } = blocked[0]!
  const isPatchy = blocked.every((each) => each.isPatchy)
  const hosts = (end: 'from' | 'to') => listSome(unique(blocked.map((each) => each[end].host)))
  return {
    subject: `${carrier} ${ruleKey(obstacle)}`,
    severity: obstacle.doubt ? 'note' : isPatchy ? 'warning' : 'error',
    message: `The firewall ${obstacle.doubt ? 'may block' : 'blocks'} the pod network's ${carrier}`,
    evidence: [
      ...describe(obstacle),
      `${device ? `${device} needs` : 'routes to pods need'} it from ${hosts('from')} to ${hosts('to')}`,
      ...(isPatchy ? ['packets pass only for a while after the receiver has sent some itself'] : []),
    ],
    symptoms: ['pods cannot reach those on other nodes, so DNS, Services and webhooks time out'],
    advice: adviceFor(blocked.map((each) => each.obstacle)),
    breaks: [POD_NETWORK, PART.webhooks, ...(device ? [] : ['cni'])],
    follows: [ruleKey(obstacle)],
  }
}
