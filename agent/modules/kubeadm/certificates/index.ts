import type { Modules } from '../../module.ts'
import { kubeletClientCertificate, kubeletRenewalRequest, signKubeletRenewal } from './kubelet-client.ts'
import { recreateStalePods } from './mounting-pods.ts'
import { renewCertificates } from './renew.ts'
import { apiServerSans, kubeadmConfigSans } from './sans.ts'
import { signCertificates } from './sign.ts'

export const modules: Modules = {
  api_server_sans: apiServerSans,
  kubeadm_config_sans: kubeadmConfigSans,
  renew_certificates: renewCertificates,
  sign_certificates: signCertificates,
  recreate_stale_pods: recreateStalePods,
  kubelet_renewal_request: kubeletRenewalRequest,
  sign_kubelet_renewal: signKubeletRenewal,
  kubelet_client_certificate: kubeletClientCertificate,
}
