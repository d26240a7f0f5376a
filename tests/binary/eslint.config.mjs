// For the web page's script. `./dev lint` runs it from the root, and tsc checks the names and types.

import js from "@eslint/js";

const markup = /^(innerHTML|outerHTML|insertAdjacentHTML|setHTMLUnsafe|srcdoc|write)$/;

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off",
      eqeqeq: ["error", "smart"],
      "max-lines-per-function": ["error", 60],
      "no-eval": "error",
      "no-restricted-syntax": [
        "error",
        { selector: `MemberExpression[property.name=${markup}]`, message: "Text must stay text." },
      ],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
