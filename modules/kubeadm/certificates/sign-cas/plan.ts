import type { Planner } from '#agent/api/plan.ts'
import { extendAuthority } from '#agent/formats/reissue.ts'
import { authoritiesOf, keyPathOf, withKey } from '#agent/kubeadm/authorities.ts'
import { refuse } from '#lib/errors.ts'
import type * as specs from './spec.ts'

export const readCas: Planner<typeof specs.readCas> = (_args, host) => {
  const files = authoritiesOf(host).map((ca) => ({
    name: ca.name,
    path: ca.path,
    certificate: ca.certificate.toString(),
    keyPath: keyPathOf(host, ca),
    hasKey: withKey(host, ca) !== undefined,
  }))
  return { result: { files } }
}

/** It signs the host's own file, so nothing that another host has sent gets into a CA. */
export const extendCa: Planner<typeof specs.extendCa> = ({ path, until }, host) => {
  const ca = authoritiesOf(host).find((each) => each.path === path)
  const authority = ca && withKey(host, ca)
  if (!authority) refuse(`The CA ${path} or its key has just gone`, 'Put it back, and run the playbook again.')
  const type = authority.key.asymmetricKeyType!
  if (type !== 'rsa' && type !== 'ec')
    refuse(`The CA ${path} has an ${type} key, and nodemend signs only with RSA and ECDSA`, 'Sign it again by hand.')
  return { result: { certificate: extendAuthority(authority, new Date(until)) } }
}
