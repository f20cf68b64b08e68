import { defaulted, defineSpec, optional, type ArgsOf, type Spec } from './spec.ts'
import { argType, flag, listOf, oneOf, text } from './types.ts'

/** A masked password is refused, since it would replace the real one. */
const proxyUrl = argType('a URL such as http://proxy.example:3128', (value) => {
  const plausible = typeof value === 'string' && /^(?:https?|socks5h?):\/\/[!-~]+$/.test(value)
  return plausible && URL.canParse(value) && !value.includes('****') ? value : undefined
})

const settings = {
  mode: optional(
    oneOf('purge', 'repair'),
    '`purge` removes every variable whose name ends in `_proxy`. `repair` keeps the proxy and completes `no_proxy`. The default is `purge`, or `repair` if `url` is given.',
  ),
  url: optional(proxyUrl, 'The new value of `http_proxy` and `https_proxy`, and of variables that had the same value.'),
  no_proxy: defaulted(listOf(text), [], 'The addresses, ranges and domains that `repair` exempts from the proxy.'),
}

export type ProxySettings = ArgsOf<Spec<typeof settings>>

export const proxyExemptions = defineSpec({
  name: 'proxy_exemptions',
  about:
    'Lists the destinations inside the cluster that this host knows of, which must not go through a proxy. A control plane knows them all.',
  args: {},
  returns: { no_proxy: 'Service and pod ranges, domains, and the addresses of the nodes, the API and etcd.' },
})

export const proxyInStaticPods = defineSpec({
  name: 'proxy_in_static_pods',
  about:
    'Purges or repairs the proxy variables in the static pod manifests, and waits until the pods run that way and are healthy. ' +
    "It refuses to edit etcd's while another member is down.",
  args: { ...settings, preflight: defaulted(flag, false, 'Only fail if it could not be done, as a preflight.') },
  returns: { files: 'The manifests that were edited.' },
})

export const proxyInKubeProxy = defineSpec({
  name: 'proxy_in_kube_proxy',
  about: 'Purges or repairs the proxy variables of the kube-proxy DaemonSet, and waits until it has rolled.',
  args: settings,
  cluster: true,
})

export const proxyInKubeadmConfig = defineSpec({
  name: 'proxy_in_kubeadm_config',
  about:
    "Purges or repairs the proxy variables in kubeadm-config's `extraEnvs`, which kubeadm applies at each join and upgrade.",
  args: settings,
  cluster: true,
})

export const proxyInHostFiles = defineSpec({
  name: 'proxy_in_host_files',
  about:
    'Purges or repairs the proxy variables of kubelet, the container runtime and login shells, and restarts the services whose settings changed. It warns of files that stay and would bring the proxy back.',
  args: {
    ...settings,
    scope: defaulted(
      oneOf('cluster', 'all'),
      'cluster',
      'Only `all` edits these files. With `cluster` they are just reported.',
    ),
  },
  returns: { files: 'The files that were edited.', kept: 'The files that still set a proxy.' },
})

export const restartCrashingCni = defineSpec({
  name: 'restart_crashing_cni',
  about:
    'Recreates the crash-looping CNI pods that are older than the kube-proxy pod of their node, to spare them the rest of their back-off.',
  args: { any_age: defaulted(flag, false, 'Also the younger ones, as when kube-proxy has just been mended.') },
  cluster: true,
})

export const specs: Spec[] = [
  proxyExemptions,
  proxyInStaticPods,
  proxyInKubeProxy,
  proxyInKubeadmConfig,
  proxyInHostFiles,
  restartCrashingCni,
]
