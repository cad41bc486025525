// Street and place names.
"use strict";
