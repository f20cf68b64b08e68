// What a report is worth, given the faults that are really there.

/** `parts` are the faults. Findings come as doctor has printed them. */
export function judge(parts, findings) {
  const roots = findings.filter(({ causedBy }) => !causedBy)
  const named = parts.map(({ cause }) => roots.find((finding) => tells(finding, cause)))
  // The report prints a cause once, for all the hosts that have it.
  const isTrue = ({ check, message }) => named.some((each) => each?.check === check && each.message === message)
  return {
    named,
    isFirst: roots.length > 0 && named.every(Boolean) && isTrue(roots[0]),
    falseAlarms: alarmsIn(roots.filter((finding) => !isTrue(finding))),
    /** The right repair is printed, or else advice and no command. */
    isAdvised: parts.every(({ repair }, index) => named[index] && remedyOf(named[index]) === (repair ?? 'advice')),
  }
}

export function alarmsIn(findings): string[] {
  const roots = findings.filter(({ severity, causedBy }) => severity !== 'note' && !causedBy)
  return roots.map(({ check, host, message }) => `${check} on ${host}: ${message}`)
}

function tells({ check, host, message, evidence }, cause): boolean {
  const text = [message, ...evidence].join('\n')
  return check === cause.check && host === (cause.host ?? host) && new RegExp(cause.says).test(text)
}

function remedyOf({ repair, fix, advice }): string | undefined {
  return repair?.playbook ?? fix?.split(' ')[1] ?? (advice && 'advice')
}

export function missesOf({ isFirst, isAdvised, isCurable, isRepaired, falseAlarms, faults: others = [] }): string[] {
  return [
    ...(isFirst ? [] : ['the cause is not named first']),
    ...(isAdvised ? [] : ['the remedy is not the expected one']),
    ...(isCurable && !isRepaired ? ['not repaired'] : []),
    ...falseAlarms.map((each) => `false alarm: ${each}`),
    ...others,
  ]
}
