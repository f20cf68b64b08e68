import { NodemendError } from '#lib/errors.ts'
import { passwordWithheld } from '../host-keys/trust.ts'
import type { Channel, HostShell } from './shell.ts'

/** Sends the password once, when sudo asks. A second prompt means that it was wrong. */
export function answerSudo({ shell, target }: HostShell, channel: Channel, prompt: string) {
  let answered = false
  let seen = ''
  let refuse: (error: NodemendError) => void
  const refusal = new Promise<never>((_, reject) => (refuse = reject))
  channel.stderr.on('data', listen)
  return { refusal, stop: () => void channel.stderr.off('data', listen) }

  function listen(text: string): void {
    const pieces = (seen + text).split(prompt)
    seen = pieces.at(-1)!.slice(-prompt.length)
    if (pieces.length === 1 || target.becomePassword === undefined) return
    if (shell.trust?.provisional) return refuse(passwordWithheld(target.name))
    if (answered) return refuse(sudoError('sudo did not accept the password.', 'Check ansible_become_password, or -K.'))
    answered = true
    // sudo reads one line, and anything after it would reach the script.
    channel.stdin.write(`${target.becomePassword.split(/[\r\n]/)[0]}\n`)
  }
}

export function explainSudo(said: string, user: string): NodemendError {
  if (/must have a tty/.test(said)) {
    const hint = 'Add `Defaults:USER !requiretty` to sudoers for this user.'
    return sudoError('sudo demands a terminal (requiretty).', hint)
  }
  if (/password is required|authentication is required/.test(said)) {
    return sudoError('sudo needs a password.', 'Pass -K, or set ansible_become_password.')
  }
  const hint = /not found/.test(said)
    ? 'Install sudo, or log in as root.'
    : `Let the user run /bin/sh as ${user} in sudoers.`
  return sudoError(`sudo failed: ${said}`, hint)
}

export function explainMethod({ otherMethod }: HostShell['target']): NodemendError {
  return sudoError(`The become method is ${otherMethod}, and only sudo is supported.`, 'Use sudo, or log in as root.')
}

function sudoError(message: string, hint: string): NodemendError {
  return new NodemendError('sudo', message, { hint })
}
