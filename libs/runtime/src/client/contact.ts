/** One lost request among answered ones is no outage. */
const MIN_OUTAGE_MS = 1000;

/** Tells from the fate of requests when an outage has ended. */
export class Contact {
  private lastAnswerAt = -Infinity;
  private hasGoneUnanswered = false;

  unanswered(): void {
    this.hasGoneUnanswered = true;
  }

  /** True if this answer ends an outage. */
  answered(now: number): boolean {
    const endsOutage = this.hasGoneUnanswered && now - this.lastAnswerAt >= MIN_OUTAGE_MS;
    this.lastAnswerAt = now;
    this.hasGoneUnanswered = false;
    return endsOutage;
  }
}
