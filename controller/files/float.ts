/** A float such as 2.0, which a JavaScript number cannot tell from the integer. */
export class WholeFloat {
  readonly value: number

  constructor(value: number) {
    this.value = value
  }

  valueOf(): number {
    return this.value
  }

  toJSON(): number {
    return this.value
  }

  toString(): string {
    if (Math.abs(this.value) >= 1e16) return this.value.toExponential()
    return Object.is(this.value, -0) ? '-0.0' : `${this.value}.0`
  }
}

export function float(value: number): number | WholeFloat {
  return Number.isInteger(value) ? new WholeFloat(value) : value
}
