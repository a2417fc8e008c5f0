import { Contact } from './contact';

test('an outage is a lost request and a second without answers, and ends once', () => {
  const contact = new Contact();
  contact.answered(0);
  const afterIdling = contact.answered(60_000);
  contact.unanswered();
  const amongAnswers = contact.answered(60_100);
  contact.unanswered();
  expect([afterIdling, amongAnswers, contact.answered(64_000), contact.answered(70_000)]).toEqual([
    false,
    false,
    true,
    false,
  ]);
});
