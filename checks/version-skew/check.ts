import { defineCheck, type ClusterFacts, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import { minorOf } from '#lib/release.ts'
import { componentsOf, ONE_VERSION, recordedVersions } from '../shared/versions/releases.ts'

type Component = ReturnType<typeof componentsOf>[number]

const HOLD =
  'and hold the package, with `apt-mark hold` or `dnf versionlock`. Upgrade one minor version at a time, the control plane first.'

export default defineCheck({
  id: 'version-skew',
  finds:
    "a kubelet, a kubeadm or a component whose version Kubernetes' skew policy does not allow, and a kubelet on disk that is not the running one",
  after: ['unfinished-upgrade'],
  before: ['pending-restart'],
  explains: [
    {
      sample: 'this version of kubeadm only supports deploying clusters with the control plane version >= 1.33.0',
      pattern: /version of kubeadm only supports|version skew|kubelet version is higher than/i,
      cause: 'the packages were upgraded, and the cluster was not',
    },
  ],
  needs: ['versions'],
  uses: ['clusterVersions'],
  evaluate(node, facts) {
    const servers = componentsOf(facts).filter(({ name }) => name === 'kube-apiserver')
    return [...kubelet(node, servers, facts), ...kubeadm(node), ...components(node, servers)]
  },
})

function kubelet({ name, versions }: NodeFacts, servers: Component[], facts: ClusterFacts): Draft[] {
  const running = versions?.kubelet.running ?? recordedVersions(facts)?.kubelets[name]
  const version = versions?.kubelet.installed ?? running
  if (!version) return []
  const isReplaced = versions?.kubelet.running !== undefined && running !== version
  const seen = isReplaced ? `kubelet is ${version} on disk, and ${running} runs` : `kubelet is ${version}`
  const draft = { subject: 'kubelet', severity: 'warning' as const }
  const skew = skewOf(version, servers, minorOf(version) < 25 ? 2 : 3)
  if (skew) {
    const advice = `Install a kubelet of the control plane's version, ${HOLD}`
    return [
      {
        ...draft,
        message: `kubelet is ${skew.how} the API server`,
        evidence: [seen, skew.against],
        advice,
        followsAnywhere: [ONE_VERSION],
      },
    ]
  }
  const advice = `If the new version is meant, drain the node and restart kubelet. Otherwise install ${running} again, ${HOLD}`
  return isReplaced
    ? [{ ...draft, message: 'The kubelet on disk is not the one that runs', evidence: [seen], advice }]
    : []
}

/** It is one ahead before every upgrade. */
function kubeadm({ versions }: NodeFacts): Draft[] {
  const server = versions?.components.find(({ name }) => name === 'kube-apiserver')
  const ahead = versions?.kubeadm && server ? minorOf(versions.kubeadm) - minorOf(server.version) : 0
  if (ahead === 0 || ahead === 1) return []
  return [
    {
      subject: 'kubeadm',
      severity: 'warning',
      message: `kubeadm is ${ahead > 0 ? 'too far ahead of' : 'older than'} the control plane`,
      evidence: [`kubeadm is ${versions!.kubeadm}`, `kube-apiserver is ${server!.version}`],
      symptoms: ['`kubeadm upgrade` and `kubeadm join` refuse to work'],
      advice: `Install kubeadm ${server!.version}, ${HOLD}`,
      follows: [ONE_VERSION],
    },
  ]
}

function components({ versions }: NodeFacts, servers: Component[]): Draft[] {
  return (versions?.components ?? []).flatMap(({ name, version }): Draft | [] => {
    const others =
      name === 'kube-apiserver' ? servers.filter((each) => minorOf(each.version) > minorOf(version)) : servers
    const skew = skewOf(version, others, 1)
    if (!skew) return []
    return {
      subject: name,
      severity: 'warning',
      message: `${name} is ${skew.how} the API server`,
      evidence: [`${name} is ${version}`, skew.against],
      advice: 'Upgrade what is behind, one minor version at a time.',
      followsAnywhere: [ONE_VERSION],
    }
  })
}

/** Nothing may be newer than an API server, or more than so many minor versions `behind` one. */
function skewOf(version: string, servers: Component[], behind: number) {
  const gapTo = (server: Component) => minorOf(server.version) - minorOf(version)
  const server = servers.find((each) => gapTo(each) < 0 || gapTo(each) > behind)
  const how = server && gapTo(server) < 0 ? 'newer than' : 'too far behind'
  return server && { how, against: `kube-apiserver on ${server.host} is ${server.version}` }
}
