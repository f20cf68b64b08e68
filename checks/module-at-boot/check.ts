import { defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { HOST_PART, prepareNode } from '../shared/host/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'module-at-boot',
  finds: 'a kernel module that the node needs, and that nothing loads at boot or that modprobe.d forbids',
  before: ['sysctl-at-boot'],
  explains: [
    {
      sample:
        'Failed to check br_netfilter: stat /proc/sys/net/bridge/bridge-nf-call-iptables: no such file or directory',
      pattern: /Failed to check br_netfilter|bridge-nf-call-iptables(?::| does) no/i,
      cause: 'nothing has loaded br_netfilter since the last boot',
    },
  ],
  repairs: sharedRepairs('prepare-node'),
  needs: ['kernelModules'],
  evaluate: ({ host, kernelModules = [] }) =>
    kernelModules.flatMap(({ name, isLoaded, returns, bans }): Draft | [] => {
      if (returns && bans.length === 0) return []
      const isOverlay = name === 'overlay'
      const stopped = isOverlay ? [PART.runtime, PART.pods] : [HOST_PART.bridgeFilter, 'cni']
      return {
        subject: name,
        severity: isLoaded ? 'warning' : 'error',
        message:
          bans.length > 0 ? `The module ${name} is forbidden to load` : `Nothing loads the module ${name} at boot`,
        evidence: [
          `${isOverlay ? 'the runtime' : "the CNI's bridge"} needs it, and it is ${isLoaded ? 'loaded only until the next boot' : 'not loaded'}`,
          ...bans.map(({ path, line, text }) => `${path}:${line} has \`${text}\``),
          ...(returns ? [] : ['no file in /etc/modules-load.d names it, and no unit loads it']),
        ],
        repair: prepareNode(host),
        breaks: isLoaded ? [] : stopped,
      }
    }),
})
