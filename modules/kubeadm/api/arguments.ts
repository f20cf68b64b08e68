// The arguments that k8s and k8s_info share.
import { isDict } from '#lib/data.ts'
import { argType, defaulted, flag, integer, optional, path, text, toFlag } from '#protocol/spec.ts'

export interface WaitCondition {
  type: string
  status: string
  reason?: string
}

export const ADMIN_CONF = '/etc/kubernetes/admin.conf'

/** A cluster that is reached from the task's host, by a kubeconfig there. */
export interface Named {
  on: string
  kubeconfig?: string
  context?: string
  insecure: boolean
}

const condition = argType<WaitCondition>('a mapping of `type`, and perhaps `status` and `reason`', (value) => {
  if (!isDict(value)) return undefined
  const { type, status = true, reason, ...rest } = value
  const isTrue = toFlag(status)
  if (typeof type !== 'string' || Object.keys(rest).length > 0) return undefined
  if (isTrue === undefined && status !== 'Unknown') return undefined
  const word = isTrue === undefined ? 'Unknown' : isTrue ? 'True' : 'False'
  return { type, status: word, reason: reason ? String(reason) : undefined }
})

/** Not split at commas, since `tier in (web,db)` has one. */
const selectors = argType('a list of selectors such as app=web', (value) => {
  const items: unknown[] = [value].flat()
  return items.every((item) => typeof item === 'string' && item.trim()) ? (items as string[]) : undefined
})

export const selection = {
  api_version: defaulted(text, 'v1', 'The group and version, such as apps/v1.', ['api', 'version']),
  name: optional(text, "The object's name."),
  namespace: optional(text, 'Its namespace.'),
  label_selectors: defaulted(selectors, [], 'Only objects whose labels match all of these.'),
  field_selectors: defaulted(selectors, [], 'Only objects whose fields match all of these, such as spec.nodeName=w1.'),
}

export const connection = {
  kubeconfig: optional(
    path,
    "A kubeconfig on the task's host, which then calls the server that it names. Without it, a control plane of the inventory does the work.",
  ),
  context: optional(text, 'Its context, in place of the current one.'),
  validate_certs: defaulted(flag, true, "Verify that server's certificate.", ['verify_ssl']),
}

export const waiting = {
  wait: defaulted(
    flag,
    false,
    'Wait until a Deployment, DaemonSet or StatefulSet has rolled out, a Pod is Ready, or any other object exists.',
  ),
  wait_condition: optional(condition, 'With `wait`, wait for this condition in its status instead.'),
  wait_timeout: defaulted(integer, 120, 'Seconds to wait.'),
  wait_sleep: optional(integer, 'Seconds between looks. By default, half a second at most.'),
}
