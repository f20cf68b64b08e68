import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { listSome } from '#lib/words.ts'

export default defineCheck({
  id: 'manifest-edits',
  finds:
    'flags, volumes and variables in which a manifest differs from kubeadm-config, so that an upgrade would change them',
  after: ['control-plane-health'],
  explains: [
    {
      sample: 'identity transformer tried to read encrypted data',
      pattern: /identity transformer tried to read encrypted data/i,
      cause:
        'an upgrade has dropped the --encryption-provider-config that only the manifests had, as those of other hosts may show',
    },
  ],
  needs: [],
  uses: ['manifestEdits'],
  evaluate: ({ manifestEdits = [] }) =>
    manifestEdits.map(({ name, own, lacking }): Draft => ({
      subject: name,
      severity: 'note',
      message: `The manifest of ${name} differs from kubeadm-config`,
      evidence: [
        ...(own.length > 0 ? [`\`kubeadm upgrade\` would drop or change ${listSome(own, 12)}`] : []),
        ...(lacking.length > 0 ? [`\`kubeadm upgrade\` would add ${listSome(lacking, 12)}`] : []),
      ],
      symptoms: own.includes('--encryption-provider-config') ? ['after the next upgrade, no Secret can be read'] : [],
      advice:
        '`nodemend run upgrade-cluster` keeps what the manifest has. For an upgrade by hand, record it with `kubectl -n kube-system edit configmap kubeadm-config`.',
    })),
})
