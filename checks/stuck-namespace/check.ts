import { clusterSeenBy, defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { ageText } from '../shared/age.ts'

/** Pods may take their grace period to end. All else should be gone much sooner. */
const [WITH_PODS_MS, WITHOUT_PODS_MS] = [900_000, 180_000]

export default defineCheck({
  id: 'stuck-namespace',
  finds: 'a namespace that stays Terminating, and the objects and finalizers that it waits for',
  after: ['api-service'],
  explains: [
    {
      sample: 'unable to create new content in namespace shop because it is being terminated',
      pattern: /because it is being terminated|finalizers remaining|Some resources are remaining/i,
      cause: 'an object in it has a finalizer that no controller removes',
    },
  ],
  needs: ['terminating'],
  uses: ['cluster', 'apiServices'],
  evaluate(node, facts) {
    if (!clusterSeenBy(node, facts)) return []
    return (node.terminating ?? []).flatMap(({ name, since, discovery, obstacles }): Draft | [] => {
      const isHeld = node.apiServices?.some(({ groupVersion }) => discovery?.includes(groupVersion))
      if (isHeld && obstacles.length === 0) return []
      const reasons = discovery && !isHeld ? [discovery, ...obstacles] : obstacles
      const hasPods = obstacles.some((text) => /\bpods\. has\b/.test(text))
      const age = Math.max(node.now - since, 0)
      const evidence = [`it was deleted ${ageText(age)} ago`, ...reasons]
      if (!(age > (hasPods ? WITH_PODS_MS : WITHOUT_PODS_MS))) {
        const message = `The namespace ${name} is still being deleted`
        return obstacles.length > 0 ? { subject: name, severity: 'note', message, evidence } : []
      }
      return {
        subject: name,
        severity: 'warning',
        message: `The namespace ${name} is stuck in Terminating`,
        evidence,
        advice:
          obstacles.length > 0
            ? "Bring back what should remove those objects: the controller that owns the finalizer, or the pod's node. Only if that is gone for good, clean up what it managed, and take its finalizer off those objects. Do not strip the finalizer `kubernetes` from the namespace, which leaves them behind in etcd."
            : 'kube-controller-manager deletes namespaces, so look at its log.',
        followsAnywhere: ['kube-controller-manager', PART.storage, ...(hasPods ? [PART.readiness] : [])],
      }
    })
  },
})
