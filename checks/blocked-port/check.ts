import { defineCheck } from '#controller/doctor/check.ts'
import { API_REFUSED, ETCD_TIMEOUT, KUBELET_UNREACHABLE, SERVICE_TIMEOUT } from '../shared/errors.ts'
import { adviceFor, describe } from '../shared/firewall/advice.ts'
import { byRuleOn, ruleKey } from '../shared/firewall/flows.ts'
import { attemptsText, consequences, failedAttempts, portsText } from '../shared/dials/attempts.ts'

export default defineCheck({
  id: 'blocked-port',
  finds: 'the rule of iptables, nftables, ufw or firewalld that blocks the port of the API, of etcd or of kubelet',
  after: ['node-prereqs'],
  before: ['pending-restart'],
  explains: [
    { ...KUBELET_UNREACHABLE, cause: 'a firewall blocks port 10250' },
    { ...API_REFUSED, cause: 'a firewall blocks its port' },
    { ...SERVICE_TIMEOUT, cause: "a firewall blocks the API server's port" },
    { ...ETCD_TIMEOUT, cause: 'a firewall blocks port 2379 or 2380' },
  ],
  needs: ['ports', 'dials', 'firewall'],
  uses: ['kubeletDials', 'cluster', 'etcd'],
  evaluate: (node, facts) =>
    byRuleOn(node, failedAttempts(facts)).map((attempts) => {
      const obstacles = attempts.map(({ obstacle }) => obstacle)
      const obstacle = obstacles.find(({ doubt }) => !doubt) ?? obstacles[0]!
      const { breaks = [], ...effects } = consequences(attempts, node)
      return {
        subject: ruleKey(obstacle),
        message: `The firewall ${obstacle.doubt ? 'seems to block' : 'blocks'} ${portsText(attempts)}`,
        evidence: [...describe(obstacle), ...attemptsText(attempts)],
        advice: adviceFor(obstacles),
        ...effects,
        breaks: [...breaks, ruleKey(obstacle)],
      }
    }),
})
