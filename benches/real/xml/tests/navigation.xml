<ul class="nav nav-tabs">
  <li class="active"><a href="#intro">Intro</a></li>
  <li><a href="#faq" data-toggle="tab" title="">FAQ</a></li>
</ul>
