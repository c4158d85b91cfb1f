<p>Press <b>Ctrl</b>+<b>S</b> to save,<br />
or choose "Save as" from the menu.</p>
