import type { Modules } from '../../module.ts'
import { proxyExemptions } from './exemptions.ts'
import { proxyInHostFiles } from './host-files.ts'
import { proxyInKubeProxy } from './kube-proxy.ts'
import { proxyInKubeadmConfig } from './kubeadm-config.ts'
import { restartCrashingCni } from './restart-crashing-cni.ts'
import { proxyInStaticPods } from './static-pods.ts'

export const modules: Modules = {
  proxy_exemptions: proxyExemptions,
  proxy_in_static_pods: proxyInStaticPods,
  proxy_in_kube_proxy: proxyInKubeProxy,
  proxy_in_kubeadm_config: proxyInKubeadmConfig,
  proxy_in_host_files: proxyInHostFiles,
  restart_crashing_cni: restartCrashingCni,
}
