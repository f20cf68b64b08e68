import { defineCheck } from '#controller/doctor/check.ts'
import { groupBy, unique } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { POD_HASH } from '../shared/errors.ts'
import { componentsOf, ONE_VERSION, recordedVersions } from '../shared/versions/releases.ts'

const FINISH =
  'Finish it with `nodemend run upgrade-cluster -e version=VERSION`, for the newest of these versions. If an installer built the cluster, run its upgrade again. Do not put older images back.'
const RECORD =
  'If an upgrade broke off, finish it with `nodemend run upgrade-cluster`. Otherwise correct kubernetesVersion with `kubectl -n kube-system edit configmap kubeadm-config`, since kubeadm joins and upgrades by it.'

export default defineCheck({
  id: 'unfinished-upgrade',
  finds: 'components of the control plane at different versions, or at another than kubeadm-config has',
  after: ['manifest-image'],
  before: ['pending-restart'],
  explains: [{ ...POD_HASH, cause: 'the upgrade has stopped halfway' }],
  needs: ['versions'],
  uses: ['clusterVersions'],
  evaluate(node, facts) {
    if (node.role !== 'control-plane') return []
    const [components, configured] = [componentsOf(facts), recordedVersions(facts)?.configured]
    const groups = groupBy(components, ({ version }) => version)
    const usual =
      groups.find(([first]) => first!.version === configured) ?? groups.toSorted((a, b) => b.length - a.length)[0]
    const odd = groups.length > 1 ? components.filter((each) => !usual!.includes(each)) : components
    const isRecorded = !configured || configured === usual?.[0]!.version
    if (odd[0]?.host !== node.host || (groups.length === 1 && isRecorded)) return []
    const at = (group: typeof components) =>
      groupBy(group, ({ host }) => host).map((own) => `${own.map(({ name }) => name).join(', ')} on ${own[0]!.host}`)
    return [
      {
        subject: 'versions',
        severity: 'warning',
        message:
          groups.length > 1
            ? 'An upgrade of the control plane is half done'
            : 'kubeadm-config has another version than the control plane',
        evidence: [
          ...groups.map((group) => `${group[0]!.version}: ${listSome(at(group))}`),
          ...(configured ? [`${configured}: the ConfigMap kubeadm-config`] : []),
        ],
        advice: groups.length > 1 ? FINISH : RECORD,
        breaks: [ONE_VERSION],
        // A mistyped tag is no upgrade.
        follows: groups.length > 1 ? unique(odd.map(({ name }) => name)) : [],
      },
    ]
  },
})
