import type { Planner } from '#agent/api/plan.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { httpRequest } from '#agent/os/http.ts'
import { failure, messageOf } from '#lib/errors.ts'
import type * as specs from './spec.ts'

const SECONDS = 6
const NO_ANSWER = /ECONN|EHOSTUNREACH|ENETUNREACH|no answer|disconnected|hang up/

export const verifyKubeconfigs: Planner<typeof specs.verifyKubeconfigs> = async ({ paths }, host) => {
  // Asking for it here skips the task where the host is only a directory.
  host.network()
  const unverified: string[] = []
  for (const path of paths) {
    const { server, token, ...tls } = readCredentials(host.files, path)
    const headers = token ? { authorization: `Bearer ${token}` } : undefined
    // Whoever has logged in may read this, and nobody else.
    const answer = await httpRequest(`${server}/api`, { tls, headers, seconds: SECONDS }).then(
      ({ status }) => status,
      messageOf,
    )
    if (answer === 200) continue
    if (typeof answer === 'number' ? answer < 429 : !NO_ANSWER.test(answer))
      throw failure(
        `${server} does not accept ${path}: ${answer}`,
        'Run `nodemend doctor` to see whether its CA is the right one.',
      )
    unverified.push(`that the API accepts ${path}, since ${server} is down`)
  }
  return { unverified, result: { answered: unverified.length === 0 } }
}
