import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { componentOf, isDown } from '../shared/host/parts.ts'
import { partsOf } from '../shared/parts.ts'

export default defineCheck({
  id: 'selinux-denial',
  finds: 'a component that is down while SELinux denies it its files',
  before: ['node-prereqs'],
  explains: [
    {
      sample: 'avc: denied { write } for pid=2103 comm="etcd" name="etcd"',
      pattern: /avc: +denied|(?:\/var\/lib\/etcd|\/etc\/kubernetes)\S*: permission denied/,
      cause: 'SELinux enforces, and the files lack a label that containers may use',
    },
  ],
  needs: ['denials'],
  uses: ['system', 'pods', 'services', 'unitCrashes', 'podCrashes'],
  evaluate: (node) =>
    (node.denials ?? []).flatMap(({ process, age, text }): Draft | [] => {
      const component = componentOf(process)
      // Healthy hosts have denials too, of things that a program can do without.
      if (!component || !isDown(node, component)) return []
      return {
        subject: component,
        severity: 'error',
        message: `SELinux denies ${component} what it needs`,
        evidence: [`${age} s ago: ${text}`],
        advice: text.includes(':container_t:')
          ? "Label the folder that it names for good, such as /var/lib/etcd or /etc/kubernetes/pki: `semanage fcontext -a -t container_file_t 'FOLDER(/.*)?'`, then `restorecon -R FOLDER`. A `setenforce 0` lasts only until the next boot."
          : 'Run `restorecon -R` on the files that it names. `ausearch -m avc -ts recent | audit2why` says more.',
        breaks: partsOf(component),
      }
    }),
})
