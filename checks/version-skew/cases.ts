import { withVersions } from '../../test/support/sample-plane-facts.ts'

export const cases = {
  'a kubelet three behind, and kubeadm one ahead': [
    withVersions(({ cp1 }, { kubelets }) => ((kubelets.w1 = 'v1.31.0'), (cp1.versions.kubeadm = 'v1.35.0'))),
  ],
  'a kubelet four behind': [withVersions((_, { kubelets }) => (kubelets.w1 = 'v1.30.9')), 'warning version-skew w1'],
  'a newer kubelet': [withVersions((_, { kubelets }) => (kubelets.w1 = 'v1.35.0')), 'warning version-skew w1'],
  'another patch level on disk': [
    withVersions(({ w1 }) => (w1.versions.kubelet = { installed: 'v1.34.4', running: 'v1.34.3' })),
    'warning version-skew w1',
  ],
  'kubeadm two ahead': [withVersions(({ cp2 }) => (cp2.versions.kubeadm = 'v1.36.0')), 'warning version-skew cp2'],
}
