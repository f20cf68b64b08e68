import { isIP } from 'node:net'
import { aliasesOf } from '#controller/run/aliases.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { isError, refuse } from '#lib/errors.ts'
import { searchHosts } from '../../certificates/sign-certificates/find-signer.ts'
import { inSteps } from '../../in-steps.ts'
import * as specs from './spec.ts'

/** Enough to find the right answer among those of hosts that have the same fault. */
const MOST_LOANS = 3

export const mendCredentials: Action<typeof specs.mendCredentials> = (args, context) =>
  inSteps(context, async ({ onHost }) => {
    const { question } = await onHost(specs.mendCredentials, args)
    if (!question) return
    const kubelet = question.kubelet && {
      publicKey: question.kubelet.publicKey,
      ...identify(context, question.kubelet.node, args.node_name),
    }
    const loans: specs.Loan[] = []
    const isMissing = () =>
      (kubelet && !loans.some(({ certificate }) => certificate)) ||
      loans.length < (question.authorities.length > 0 ? MOST_LOANS : 1)
    const failures = await searchHosts(context, isMissing, async (host) => {
      const loan = await context.readOn(host, specs.lendCredentials, { authorities: question.authorities, kubelet })
      if (host !== context.host && loan.server) loans.push(loan)
      return Boolean(loan.certificate)
    })
    const refusal = failures.find((error) => isError(error, 'refused'))
    if (refusal && kubelet && !loans.some(({ certificate }) => certificate)) throw refusal
    await onHost(specs.mendCredentials, { ...args, loans })
  })

/** The inventory says who a host is. Another name is its own only if that Node has the address at which it is reached. */
function identify({ run, host }: ActionContext, claimed: string, given: string | undefined) {
  if (given && given !== claimed)
    refuse(
      `node_name is ${given}, and this host's kubelet calls itself ${claimed}`,
      "Correct the variable, the host's name, or kubelet's --hostname-override.",
    )
  const aliases = aliasesOf(run, host).map((alias) => alias.toLowerCase())
  const known = given ?? aliases.find((alias) => alias === claimed)
  return known
    ? { node: known }
    : { node: claimed, addresses: aliases.filter((alias) => isIP(alias) || alias.includes('.')) }
}
