// What a manifest has that kubeadm would not write from the cluster's configuration.
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import { flagList } from '../formats/flags.ts'
import type { StaticPod } from './static-pods.ts'

/** The flags that kubeadm writes by itself, with their values where those are fixed. */
const KUBEADM_FLAG = new RegExp(
  `^(?:${[
    'advertise-|allo(?:w-privileged|cate-node-cidrs)=|(?:auth\\w+-)?kubeconfig=|(?:client|root)-ca-file=',
    'etcd-(?:servers|\\w+file)=|kubelet-client-|proxy-client-|requestheader-|(?:(?:in)?secure-)?port=',
    'service-(?:account-[a-z-]*key-file|cluster-ip-range)=|tls-(?:cert|private)|cluster-(?:cidr|name|signing-\\w+-file)=',
    '(?:leader-elect|use-service-account-credentials|enable-bootstrap-token-auth)=true$',
    '(?:peer-)?(?:cert-file|key-file|trusted-ca-file|client-cert-auth)=|listen-(?:client|peer)|name=',
    '(?:experimental-)?(?:initial-|watch-progress-)|feature-gates=InitialCorruptCheck=true$|snapshot-count=10000$',
    'authorization-mode=Node,RBAC$|enable-admission-plugins=NodeRestriction$|bind-address=127.0.0.1$',
    'controllers=\\*,bootstrapsigner,tokencleaner$|kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname$',
    'service-account-issuer=https://kubernetes.default.svc.|listen-metrics-urls=http://127.0.0.1:2381$',
  ].join('|')})`,
)
const KUBEADM_VOLUME =
  /^(?:(?:ca|k8s|etcd)-certs(?:-\d)?|etcd-data|kubeconfig|flexvolume-dir|etc-pki.*|.*-ca-certificates)$/
const SECTIONS = {
  'kube-apiserver': 'apiServer',
  'kube-controller-manager': 'controllerManager',
  'kube-scheduler': 'scheduler',
} as const

/** Where an upgrade or a join has put the patches that keep a node's own edits. */
export const PATCHES = '/etc/kubernetes/nodemend-patches'

/** kubeadm tells a patch's target and its kind from its name. */
export function patchName(target: string): string {
  return `${target}+${target === 'kubeletconfiguration' ? 'merge' : 'json'}.json`
}

export function isKubeadmsVolume(name: string): boolean {
  return KUBEADM_VOLUME.test(name)
}

/** Where the component's settings are in the configuration. */
export function sectionPath(component: string): string[] {
  return component === 'etcd' ? ['etcd', 'local'] : [SECTIONS[component as keyof typeof SECTIONS]]
}

export function sectionOf(component: string, configuration: ClusterConfiguration | undefined) {
  return component === 'etcd' ? configuration?.etcd?.local : configuration?.[SECTIONS[component as 'kube-scheduler']]
}

export function configuredFlags(component: string, configuration: ClusterConfiguration | undefined): string[][] {
  const given = sectionOf(component, configuration)?.extraArgs ?? {}
  return Array.isArray(given) ? given.map(({ name, value }) => [name, value]) : Object.entries(given)
}

/** Their names, with the dashes. */
export function ownFlags(
  component: string,
  words: string[],
  configuration: ClusterConfiguration | undefined,
): string[] {
  const dataDir = ['data-dir', configuration?.etcd?.local?.dataDir ?? '/var/lib/etcd']
  const given = [...configuredFlags(component, configuration), dataDir].map((pair) => pair.join('='))
  return flagList(words)
    .filter((pair) => !KUBEADM_FLAG.test(pair.join('=')) && !given.includes(pair.join('=')))
    .map(([flag]) => `--${flag}`)
}

/** Such as `volume audit` and `variable GOGC`. */
export function ownParts(
  { name: component, pod }: StaticPod,
  configuration: ClusterConfiguration | undefined,
): string[] {
  const section = sectionOf(component, configuration)
  const { containers, volumes } = pod.spec
  const named = (kind: string, own?: { name: string }[], known?: { name: string }[]) =>
    (own ?? []).flatMap(({ name }) =>
      KUBEADM_VOLUME.test(name) || known?.some((each) => each.name === name) ? [] : `${kind} ${name}`,
    )
  return [
    ...named('volume', volumes, section?.extraVolumes),
    ...named('variable', containers[0]!.env, section?.extraEnvs),
    ...named('container', containers.slice(1)),
  ]
}
