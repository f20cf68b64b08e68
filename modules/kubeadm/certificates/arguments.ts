import { argType, defaulted, listOf, number, required, text } from '#protocol/spec.ts'

export const withinDays = defaulted(number, 30, 'Renew what expires within so many days.')

export const renewedCas = required(listOf(text), 'The `certificates` that sign_cas gives.')

export const certificateName = argType('a host name or an address', (value) => {
  const name = String(value).toLowerCase()
  if (/^[\d.]+$/.test(name))
    return /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/.test(name) ? name : undefined
  if (name.includes(':'))
    return URL.canParse(`http://[${name}]`) ? new URL(`http://[${name}]`).hostname.slice(1, -1) : undefined
  return /^(?:\*\.)?[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/.test(name) ? name : undefined
})

export const sans = required(listOf(certificateName), 'Host names and addresses.')
