// Calls to review/web/application.py. They go out one at a time, in the order that they were made.

let latest = Promise.resolve();

// Runs `task` once all earlier ones have ended, well or badly.
export function inTurn(task) {
  const result = latest.then(task);
  latest = result.catch(() => {});
  return result;
}

// Resolves to the response, or fails with a message for the user.
export async function post(name, body = {}) {
  const response = await fetch(name, { method: "POST", body: JSON.stringify(body) }).catch(
    () => null,
  );
  if (response?.ok) return response;
  if (!response || response.status === 403) {
    throw new Error(
      "askalign is not running any more. Your earlier answers are kept: start the review again.",
    );
  }
  const { error } = await response.json();
  throw new Error(
    error
      .replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1))
      .replace(/(?<=\w)$/, "."),
  );
}

export const call = (name, body) => inTurn(async () => (await post(name, body)).json());
